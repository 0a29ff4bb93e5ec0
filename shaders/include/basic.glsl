#include "uniforms.glsl"
#include "tile.glsl"

layout(constant_id = 20) const bool TEXTURED = true;
layout(constant_id = 21) const bool VERTEX_LIT = false;
// The texture's mean colour.
layout(constant_id = 22) const float MEAN_RED = 0.0;
layout(constant_id = 23) const float MEAN_GREEN = 0.0;
layout(constant_id = 24) const float MEAN_BLUE = 0.0;

const float AMBIENT = 0.3;

// The plane whose value at a texel of the atlas is the light there.
vec4 light_toward(vec3 sun) {
    return vec4(sun * TILE_SCALE, AMBIENT + dot(sun, vec3(TILE_OFFSET)));
}
