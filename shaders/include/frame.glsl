// What the full look's lit passes read. src/render/caches/lighting.rs binds the textures by name.
#include "uniforms.glsl"

layout(binding = 1) uniform sampler2D sky_table;
layout(binding = 2) uniform sampler2D clipmap;
layout(binding = 3) uniform sampler2DShadow shadow_map;
layout(binding = 4) uniform sampler2D atlas;
layout(binding = 5) uniform sampler2D own_picture;
layout(binding = 6) uniform sampler2D noise;
// Leaves, bark and stone. Grey leaves a colour as it is, and they end where alpha falls to the edge.
layout(binding = 7) uniform sampler2D foliage;
// Red and green are a normal, blue is brightness, and alpha is height.
layout(binding = 8) uniform sampler2DArray materials;
const float GRASS_MAP = 0.0, ROCK_MAP = 1.0, SCREE_MAP = 2.0, SAND_MAP = 3.0, SNOW_MAP = 4.0, CANOPY_MAP = 5.0, GULLY_MAP = 6.0, LITTER_MAP = 7.0;
layout(binding = 9) uniform sampler3D billows;
// Laid out as `atlas` is.
layout(binding = 10) uniform sampler2D height_atlas;
layout(binding = 11) readonly buffer ImageryTable { uint imagery_table[]; };
// Binding 0 is for a texture that only one pass reads.

// The height in ground space. It is filtered here, since not every device can filter 32-bit floats.
float height_at(vec2 atlas_uv) {
    vec2 size = vec2(textureSize(height_atlas, 0)), texel = atlas_uv * size - 0.5;
    vec4 corners = textureGather(height_atlas, (floor(texel) + 1.0) / size);
    vec2 rows = mix(corners.wx, corners.zy, fract(texel.x));
    return mix(rows.x, rows.y, fract(texel.y));
}

// True-scale metres of water over ground of this height; negative on land.
float water_depth(float height) {
    return (water_level - height) * true_scale;
}
