// What every pass of the full look reads: `FrameUniforms` in src/render/full/uniforms.rs, and the
// textures of lighting.rs.
//
// "Ground space" is the terrain's own, before it is turned or mirrored. "Life" is that in life-size
// metres, which differ only for a map that is dressed as a model. Places are relative to the eye.
#include "switches.glsl"

layout(binding = 0) uniform FrameUniforms {
    mat4 to_clip;
    mat4 clip_to_direction;
    mat4 from_cells;
    mat4 ground_to_world;
    mat4 to_shadow_map;
    vec3 to_sun;
    float seconds;
    vec3 sun_in_ground;
    // A shadow map texel's width in metres; 0 when nothing casts.
    float shadow_texel;
    vec3 sun_light;
    // 1 when the ground casts no shadows.
    float least_sun;
    vec3 sky_light;
    float hollow_strength;
    // Extinction per metre at sea level.
    vec3 air;
    float dust;
    // The eye, with x and z wrapped where every texture repeats.
    vec3 life_eye;
    float life_scale;
    // The ambient light on an upright face, and what facing up adds.
    vec3 wall_light;
    float snow_line;
    vec3 up_light;
    float water_level;
    vec4 shade_place;
    vec4 shade_layout;
    vec4 drape;
    // The distances at which the ground ends, and at which its finest textures do.
    float world_end;
    float fine_end;
    // `life_eye`'s x and z, wrapped where the finest textures repeat.
    vec2 fine_eye;
    // The heights over which air and dust thin by e.
    vec2 scale_heights;
    // Half the sun's width, in radians.
    float sun_radius;
    // The greatest depth of water that a tile can hold, in life.
    float depth_range;
    // From 0 to 1: how much of the ground's relief is too small for the map to hold.
    float unmapped;
    // The distance at which real trees have given way to a picture of them.
    float trees_end;
    // 0 if textures have an anisotropic filter.
    float slant_bias;
    // From 0 to 1: how far the sun stands clear of the ground, seen from the eye.
    float eye_in_sun;
    // The share of the sun that a thick cloud stops.
    float cloud_shade;
    // 1 if the eye is under water. It is mixed with and never branched on: lavapipe compiles a shader
    // again for each new value of the uniforms that decide a branch.
    float eye_in_water;
    // The distance within which leaves thin away.
    float leaves_from;
};

layout(binding = 1) uniform sampler2D sky_table;
layout(binding = 2) uniform sampler2D shade_squares;
layout(binding = 3) uniform sampler2D shadow_map;
layout(binding = 4) uniform sampler2D atlas;
layout(binding = 5) uniform sampler2D own_picture;
layout(binding = 6) uniform sampler2D noise;
// Leaves, bark and stone. Grey leaves a colour as it is, and they end where alpha falls to the edge.
layout(binding = 7) uniform sampler2D foliage;
const float FOLIAGE_EDGE = 0.4;
// Red and green are a normal, blue is brightness, and alpha is height.
layout(binding = 8) uniform sampler2D grass_map;
layout(binding = 9) uniform sampler2D rock_map;
layout(binding = 10) uniform sampler2D scree_map;
layout(binding = 11) uniform sampler2D sand_map;
layout(binding = 12) uniform sampler2D snow_map;
layout(binding = 13) uniform sampler2D canopy_map;
layout(binding = 14) uniform sampler2D gully_map;
// Binding 15 is for a texture that only one pass reads.

// Metres of water over the ground, from a decoded tile's alpha; negative on land.
float water_depth(float coded) {
    return coded * abs(coded) * depth_range;
}

// A place in ground space, in life and in numbers small enough for the finest textures.
vec3 fine_place(vec3 ground) {
    return vec3(fine_eye.x, life_eye.y, fine_eye.y) + ground * life_scale;
}

// A step from 0 to 1 that is `width` wide, about 0.
float ramp(float value, float width) {
    return clamp(value / width + 0.5, 0.0, 1.0);
}

// How far a place in the world is above the water.
float over_water(vec3 place) {
    return dot(place, ground_to_world[1].xyz) - water_level - from_cells[3].y;
}

// Where a place in the world seems to be, in the picture that is being drawn.
vec3 as_seen(vec3 place) {
    return REFLECTED ? place - 2.0 * over_water(place) * ground_to_world[1].xyz : place;
}
