#version 450
#include "frame.glsl"
#include "display.glsl"
#include "shadows.glsl"

// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 0) centroid in vec3 sunlit;
layout(location = 1) centroid in vec3 skylit;
layout(location = 2) centroid in vec3 inscatter;
layout(location = 3) in vec3 shadow_map_place;
layout(location = 4) in vec3 uv;
layout(location = 0) out vec4 out_colour;

// Bodies move, and say so to temporal.frag.
layout(constant_id = 20) const bool MOVES = true;

void main() {
    vec3 tone = vec3(1.0);
    float coverage = 1.0;
    if (CUT_OUT) {
        vec4 texel = texture(foliage, uv.xy);
        texel.a *= uv.z;
        tone = 2.0 * texel.rgb;
        // An edge that is one pixel wide, however near or far.
        if (MULTISAMPLED) coverage = ramp(texel.a - FOLIAGE_EDGE, fwidth(texel.a) + 1e-3);
        if (MULTISAMPLED ? coverage == 0.0 : texel.a < FOLIAGE_EDGE) discard;
    }
    if (BAND == FAR) {
        out_colour = vec4(sunlit * tone, coverage);
    } else {
        vec3 light = (sunlit * through_leaves(shadow_map_place) + skylit) * tone * tone;
        float by_sky = sky_share(skylit, light + inscatter);
        out_colour = vec4(to_picture(light + inscatter), FAST ? coverage : MOVES ? -0.01 - by_sky : by_sky);
    }
}
