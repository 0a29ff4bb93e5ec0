#version 450
#include "basic.glsl"
#include "chunk.glsl"

layout(push_constant) uniform BasicPush {
    // The depth at which the texture has faded to its mean.
    float plain_from;
};

// The atlas's coordinates or else the light, then the ground texture's.
layout(location = 0) out vec4 out_uvs;
// The light is this plane's value at a texel of the atlas. It is passed on from here because
// lavapipe reads a flat input much faster than a push constant.
layout(location = 1) flat out vec4 out_light;
// The chunk's own colour or else the way to the sun, and how much of the texture is left.
layout(location = 2) out vec4 out_plain;
// The least and the greatest that the first two of `out_uvs` may be.
layout(location = 3) flat out vec4 out_bounds;

void main() {
    vec3 point = chunk_point(), sun = sun_at(point);
    gl_Position = clip_of(point, chunk_place(point));
    out_uvs.xy = VERTEX_LIT ? vec2(AMBIENT + max(dot(normal, sun), 0.0)) : chunk_atlas_uv();
    out_uvs.zw = COLOURING >= DRAPE ? ground_of(point).xz : uv + corner.zw;
    out_light = light_toward(sun);

    out_bounds = VERTEX_LIT ? AMBIENT + vec4(0.0, 0.0, 1.0, 1.0) : chunk_atlas_bounds();
    // It has faded out before the far pipeline takes over, so the change doesn't show.
    out_plain = vec4(CHUNK_COLOURS ? chunk_colour() * 0.7 : sun, clamp(3.3 - 4.0 * gl_Position.w / plain_from, 0.0, 1.0));
}
