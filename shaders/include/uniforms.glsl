// The numbers that every pass of the world reads: `FrameUniforms` in src/render/uniforms.rs.
//
// "Ground space" is the terrain's own, before it is turned or mirrored. "True scale" is that in the
// metres of a real landscape, which differ only for a map that is dressed as a model. Places are
// relative to the eye.
//
// On a curved map, ground space is the flat sheet of the map's own metres, in which textures lie, and
// the world is where that is seen to be.
#include "specialization.glsl"

layout(set = 1, binding = 0) uniform FrameUniforms {
    mat4 to_clip;
    mat4 clip_to_direction;
    mat4 cells_to_clip;
    mat4 from_cells;
    mat4 ground_to_world;
    // `ShadowMap` in src/render/caches/shadow_map.rs.
    mat4 to_light;
    vec4 cascades[4];
    // From the world to kilometres from the body's centre, with the body made a ball.
    mat4 to_ball;
    vec3 to_sun;
    float seconds;
    vec3 sun_in_ground;
    // A shadow map texel's width in its cascade's radii; 0 when nothing casts.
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
    vec3 true_eye;
    float true_scale;
    // The ambient light on an upright face, and what facing up adds.
    vec3 wall_light;
    // How many times nearer things look than through the usual lens.
    float zoom;
    vec3 up_light;
    float water_level;
    vec4 clipmap_place;
    vec4 clipmap_layout;
    // The imagery's finest texel under the eye, and its size in those.
    ivec4 imagery_texels;
    // Where in that texel the eye is, and how many a metre is.
    vec4 imagery_place;
    // The distances at which the ground ends, and at which its finest textures do.
    float world_end;
    float fine_end;
    // `true_eye`'s x and z, wrapped where the finest textures repeat.
    vec2 fine_eye;
    // The heights over which air and dust thin by e.
    vec2 scale_heights;
    // Half the sun's width, in radians.
    float sun_radius;
    // 0 if the map casts no shadow on its floor.
    float floor_shade;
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
    // From 0 to 1: how much of that floor shows.
    float floor_strength;
    // What the clipmap's squares lie round.
    vec4 clipmap_centre;
    // As bend.glsl takes them.
    vec4 stretch;
    // The body's centre, from the eye's foot.
    vec3 body_centre;
    float drop;
    // The north pole's foot and its height, then the south's.
    vec4 poles[2];
    // Extinction per kilometre, for the air as it is seen from outside.
    vec3 space_air;
    // From 0 to 1: how far the eye has left the air.
    float aloft;
    // The sine of the angle by which the horizon lies below the level.
    float dip;
    // The imagery's coarsest level, and 1 if it goes round a globe.
    int imagery_top;
    int imagery_turns;
    // From 0 to 1: how far they have come out.
    float stars;
    // Where snow would lie of itself, and where it does: each a height in ground space, as a factor for `Land.warmth` and a sum.
    vec4 contours;
    // The clouds' base over the eye at true scale, their opacity, and how far they sink for each square metre of distance.
    vec4 cloud_layer;
    // `Floor` in src/render/floor.rs.
    vec4 floor_size;
    mat4 to_floor;
    // `Atmosphere` in src/render/atmosphere.rs says what this and `cloud_light` are.
    vec3 side_light;
    // The height of the water that the reflection is drawn for.
    float mirror_level;
    vec4 cloud_light;
    // It changes from frame to frame, if they are averaged.
    vec2 noise_shift;
    // In pixels.
    float focal_length;
    // In true-scale metres: nearer than this, invented relief shows what `unmapped` stands for.
    float invented_until;
};

// A place in ground space, at true scale and in numbers small enough for the finest textures.
vec3 fine_place(vec3 ground) {
    return vec3(fine_eye.x, true_eye.y, fine_eye.y) + ground * true_scale;
}

// A step from 0 to 1 that is `width` wide, about 0.
float ramp(float value, float width) {
    return clamp(value / width + 0.5, 0.0, 1.0);
}

#ifdef GL_FRAGMENT_SHADER
// Two numbers from 0 to 1, which neighbouring pixels and later frames spread evenly: Jimenez's interleaved
// gradient noise (2014), and Roberts' sequence (2018).
vec2 pixel_lots() {
    float interleaved = 52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715)));
    return fract(vec2(interleaved, dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) + noise_shift);
}
#endif

// How far a place in the world is above the water that mirrors it.
float over_water(vec3 place) {
    return dot(place, ground_to_world[1].xyz) - mirror_level - from_cells[3].y + drop * dot(place.xz, place.xz);
}

// Where a place in the world seems to be, in the picture that is being drawn.
vec3 as_seen(vec3 place) {
    return REFLECTED ? place - 2.0 * over_water(place) * ground_to_world[1].xyz : place;
}

// Leaves end where their texture's alpha falls to this.
const float FOLIAGE_EDGE = 0.4;
