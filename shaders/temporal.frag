#version 450
#include "compression.glsl"

layout(binding = 0) uniform sampler2D light;
layout(binding = 1) uniform sampler2D history;
layout(binding = 2) uniform sampler2D depths;

layout(push_constant) uniform TemporalPush {
    mat4 to_last_clip;
    float share;
    uint is_still;
};

// Its alpha is 1 on and round a body, which may have been anywhere.
layout(location = 0) out vec4 out_light;

// The past is kept within so many standard deviations of the present's neighbourhood.
const float LEEWAY = 1.25;

// Through a Catmull-Rom filter, which doesn't blur it more with each frame. Five bilinear reads make nearly all of that.
vec4 history_at(vec2 pixel, vec2 size) {
    vec2 middle = floor(pixel - 0.5) + 0.5, t = pixel - middle;
    vec2 before = t * (t * (1.0 - 0.5 * t) - 0.5), after = t * t * (0.5 * t - 0.5), both = 1.0 - before - after;
    vec2 inner = middle + t * (0.5 + t * (2.0 - 1.5 * t)) / both;
    vec4 sum = textureLod(history, inner / size, 0.0) * both.x * both.y;
    sum += (textureLod(history, vec2(middle.x - 1.0, inner.y) / size, 0.0) * before.x + textureLod(history, vec2(middle.x + 2.0, inner.y) / size, 0.0) * after.x) * both.y;
    sum += (textureLod(history, vec2(inner.x, middle.y - 1.0) / size, 0.0) * before.y + textureLod(history, vec2(inner.x, middle.y + 2.0) / size, 0.0) * after.y) * both.x;
    return max(sum / (both.x + both.y - both.x * both.y), 0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), last = textureSize(light, 0) - 1;
    vec3 present = compressed(texelFetch(light, pixel, 0).rgb);
    if (is_still != 0) {
        // The first frame's history may hold anything.
        vec3 past = share == 1.0 ? present : texelFetch(history, pixel, 0).rgb;
        out_light = vec4(expanded(mix(past, present, share)), 0.0);
        return;
    }

    vec3 sum = vec3(0.0), squares = vec3(0.0);
    float nearest = 0.0, moves = 0.0;
    for (int tap = 0; tap < 9; tap++) {
        ivec2 at = clamp(pixel + ivec2(tap % 3, tap / 3) - 1, ivec2(0), last);
        vec4 texel = texelFetch(light, at, 0);
        vec3 colour = compressed(texel.rgb);
        sum += colour;
        squares += colour * colour;
        // An edge moves with what is in front.
        nearest = max(nearest, texelFetch(depths, at, 0).r);
        moves = max(moves, float(texel.a < 0.0));
    }
    vec3 mean = sum / 9.0, spread = LEEWAY * sqrt(max(squares / 9.0 - mean * mean, 0.0));

    vec2 size = vec2(last + 1);
    vec4 clip = to_last_clip * vec4((gl_FragCoord.xy / size * 2.0 - 1.0) * vec2(1.0, -1.0), nearest, 1.0);
    vec2 was = clip.xy / clip.w;
    bool was_seen = clip.w > 0.0 && max(abs(was.x), abs(was.y)) < 1.0;
    vec2 old_pixel = (was * vec2(0.5, -0.5) + 0.5) * size;
    vec4 past = history_at(old_pixel, size);
    // The past is blurred most where it is read from half way between pixels.
    float blur = length(abs(fract(old_pixel) - 0.5)), present_share = max(share + 0.3 * blur, 0.8 * min(moves + past.a, 1.0));
    out_light = vec4(expanded(was_seen ? mix(clamp(past.rgb, mean - spread, mean + spread), present, present_share) : present), moves);
}
