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
layout(binding = 8) uniform sampler2D grass_map;
layout(binding = 9) uniform sampler2D rock_map;
layout(binding = 10) uniform sampler2D scree_map;
layout(binding = 11) uniform sampler2D sand_map;
layout(binding = 12) uniform sampler2D snow_map;
layout(binding = 13) uniform sampler2D canopy_map;
layout(binding = 14) uniform sampler2D gully_map;
// Laid out as `atlas` is.
layout(binding = 15) uniform sampler2D height_atlas;
layout(binding = 16) readonly buffer ImageryTable { uint imagery_table[]; };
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
