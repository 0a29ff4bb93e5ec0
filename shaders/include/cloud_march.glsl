// The layer of clouds.glsl, from below, within or above, after Schneider and Vos, "The Real-time Volumetric
// Cloudscapes of Horizon Zero Dawn" (2015). `up` runs from 0 at its base to 1 at its top.

#include "random.glsl"

const int CLOUD_STEPS = REFLECTED ? 14 : 32;
// The most density that `cloud_puffs` adds or takes away.
const float PUFFINESS = 0.15;

// A cloud has a flat base, and narrows toward its top.
float cloud_body(vec2 place, float up, float cover, float blur) {
    return cover + cloud_heaps(place, blur) - 0.3 * up * up - 0.7 * max(0.16 - up, 0.0);
}

// Heaps on heaps. The finer ones are left out where they would be too small to see.
float cloud_puffs(vec2 place, float up, float blur) {
    vec3 point = vec3(place.x, up * CLOUD_DEPTH / CLOUD_PERIOD, place.y);
    float puffs = textureLod(billows, point * 29.0, 0.0).r - 0.5;
    if (blur < -1.5) puffs += (textureLod(billows, point.zxy * 131.0, 0.0).r - 0.5) * 0.45 * min(-1.5 - blur, 1.0);
    // They mostly eat into a heap, and so seldom stand alone.
    return (2.0 * puffs - 0.2) * PUFFINESS;
}

// The distances at which a ray enters the layer and leaves it. The second is the smaller if it never does.
vec2 cloud_span(vec3 direction) {
    float bend = 2.0 * cloud_layer.z;
    vec2 squares = direction.y * direction.y + 2.0 * bend * (cloud_layer.x + vec2(0.0, CLOUD_DEPTH));
    // Where it goes down through the base and the top, and where it comes up through them.
    vec2 down = (-direction.y - sqrt(max(squares, 0.0))) / bend, up = (-direction.y + sqrt(max(squares, 0.0))) / bend;
    if (cloud_layer.x > 0.0) return up;
    return vec2(max(down.y, 0.0), squares.y < 0.0 ? -1.0 : squares.x > 0.0 && down.x > 0.0 ? down.x : up.y);
}

// Marches along a span, front to back, and gives the light that is added and the share that is hidden.
// `direction` is in ground space, and `pixel` is the angle of one.
vec4 clouds_along(vec3 direction, vec2 span, float pixel) {
    const float LONGEST = 40000.0;
    float depth = min(span.y - span.x, LONGEST), opacity = cloud_layer.y * (1.0 - submerged());
    // A ray that starts near and runs along the layer takes up to three times as many.
    float step_share = 1.0 / (float(CLOUD_STEPS) * clamp(depth / (4000.0 + span.x), 1.0, 3.0));
    // Steps are even far off, and start short when the eye is close.
    float evenness = clamp(span.x / depth, 0.0, 1.0), texel = CLOUD_PERIOD / float(textureSize(noise, 0).x);
    vec3 sunward = 0.28 * sun_in_ground;
    float glow = 1.0 + 2.0 * pow(max(dot(direction, sun_in_ground), 0.0), 12.0);
    vec3 horizon_glow = 0.08 * sky_colour(normalize(vec3(to_sun.x, 0.06, to_sun.z)), 1.0);
    vec4 sum = vec4(0.0);
    vec2 covers = vec2(cloud_cover(cloud_place(direction.xz * span.x)), cloud_cover(cloud_place(direction.xz * (span.x + depth))));
    // Each pixel starts at its own share of a step, which turns bands into fine grain.
    float first = step_share * (0.05 + 0.95 * fract(random(uint(gl_FragCoord.x) << 16 | uint(gl_FragCoord.y)).x + noise_shift.x));
    float clear = 1.0, last = -0.1, last_away = span.x;
    for (float share = opacity > 0.0 && depth > 0.0 && span.x < 2e5 ? first : 2.0; share <= 1.0 && clear > 0.03; share += step_share) {
        float away = span.x + depth * share * mix(share, 1.0, evenness), stride = away - last_away;
        float up = clamp((away * (direction.y + cloud_layer.z * away) - cloud_layer.x) / CLOUD_DEPTH, 0.0, 1.0);
        // The mip level at which the largest noise has a texel to a pixel, or to a part of a step.
        float blur = log2(max(away * pixel, 0.2 * stride * sqrt(1.0 - direction.y * direction.y)) / texel);
        vec2 place = cloud_place(direction.xz * away);
        float cover = mix(covers.x, covers.y, (away - span.x) / depth), body = cloud_body(place, up, cover, blur);
        last_away = away;
        // Clear air is crossed with one read a step.
        if (body < -0.45 * PUFFINESS) {
            last = body;
            continue;
        }
        float density = min(body + cloud_puffs(place, up, blur), 3.0 * (body + 0.45 * PUFFINESS));
        // The mean of what is above 0 since the last step, so that the steps don't show as bands.
        vec2 ends = max(vec2(last, density), 0.0);
        float mean = 0.5 * (ends.x + ends.y) * (ends.x + ends.y) / (abs(last) + abs(density) + 1e-6);
        last = density;
        if (mean == 0.0) continue;

        // The cloud toward the sun: a puff's own shade from close by, and the whole heap's from further off.
        vec2 aside = sunward.xz * CLOUD_DEPTH / CLOUD_PERIOD;
        float close_by = cloud_body(place + 0.3 * aside, up + 0.3 * sunward.y, cover, blur) + cloud_puffs(place + 0.3 * aside, up + 0.3 * sunward.y, blur);
        float in_the_way = max(close_by, 0.0) + 0.9 * max(cloud_body(place + aside, up + sunward.y, cover, blur) + 0.03, 0.0);
        float lit = (0.8 * exp(-17.0 * in_the_way) + 0.2 * exp(-2.5 * in_the_way)) * mix(0.55, 1.0, ramp(up - 0.15, 0.3));
        // One that the eye is in is only a mist, so that there is always a view.
        float stopped = clear * (1.0 - exp(-0.06 * mean * min(stride, 170.0) * clamp(away / 1500.0, 0.05, 1.0)));
        vec3 light = cloud_light.rgb * (0.05 + 0.05 * up + 0.92 * lit * glow) + sky_light * (0.75 + 0.35 * up) + horizon_glow * lit;
        sum += vec4(light * (1.0 - 0.45 * stars), 1.0) * stopped * exp(-away / 70000.0) * ramp(0.85 * LONGEST + span.x - away, 0.3 * LONGEST);
        clear -= stopped;
    }
    return sum * opacity;
}

// Thin streaks far above that layer, and the share of the sky that they hide. They fade as the eye climbs to it.
vec4 cirrus_along(vec3 direction) {
    vec2 place = cloud_place(direction.xz * 9000.0 / (max(direction.y, 0.0) + 0.12));
    vec2 curl = texture(noise, place).zw - 0.5;
    float streaks = texture(noise, mat2(2.0, 5.0, -1.0, 8.0) * place + curl * vec2(0.02, 0.07)).z;
    float wisps = texture(noise, mat2(9.0, 47.0, -6.0, 71.0) * place + curl * vec2(0.06, 0.5)).z;
    float thickness = smoothstep(0.6, 1.35, 0.5 * streaks + 0.2 * wisps + 0.75 * (curl.y + 0.25));
    float shown = cloud_layer.y * (1.0 - submerged()) * ramp(cloud_layer.x - 1000.0, 2000.0) * smoothstep(0.02, 0.2, direction.y);
    return vec4(cloud_light.rgb * 0.5 + sky_light, 0.14 * thickness * shown);
}
