#version 450
#include "frame.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "display.glsl"
#include "shadows.glsl"
#include "tile.glsl"

layout(binding = 0) uniform sampler2D reflection;

layout(location = 0) in vec2 atlas_uv;
layout(location = 1) in vec3 ground;
// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 2) centroid in vec3 transmittance;
layout(location = 3) centroid in vec3 inscatter;
layout(location = 4) flat in vec4 atlas_bounds;
layout(location = 5) in vec3 true_place;
layout(location = 6) in vec4 stream;
layout(location = 0) out vec4 out_colour;

// Whether this is a river or a lake, and not the sea.
layout(constant_id = 21) const bool FLOWS = false;

const vec3 FOAM = vec3(0.5, 0.53, 0.54);
// In seconds: how long the current carries a pattern before it is laid anew.
const float FLOW_CYCLE = 1.0;
// As in src/terrain/sheet.rs.
const float LEAST_SHARE = 0.4, FULL_SHARE = 0.65;
const vec3 SHALLOW = vec3(0.03, 0.105, 0.09);
const vec3 DEEP = vec3(0.003, 0.019, 0.028);

// The world in the water, haze and all. Waves too small to see smear it up and down.
vec3 world_reflection(vec3 direction, vec3 mirrored, vec3 up, float roughness) {
    vec4 clip = to_clip * vec4(mix(direction, reflect(mirrored, up), 0.3), 0.0);
    vec4 smear = to_clip * vec4(up * roughness, 0.0);
    vec3 sum = vec3(0.0);
    for (float tap = -4.5; tap < 0.0; tap++) {
        vec4 at = clip + smear * tap;
        sum += textureLod(reflection, at.xy / at.w * vec2(0.5, -0.5) + 0.5, 0.0).rgb;
    }
    return sum / 5.0;
}

// The sky, well above the horizon, and in a valley a guess at its hillsides.
vec3 sky_reflection(vec3 mirrored, float hollow) {
    vec3 sky = sky_colour(normalize(vec3(mirrored.x, abs(mirrored.y) + 0.1, mirrored.z)), eye_in_sun);
    float hills = 0.75 * (1.0 - smoothstep(0.0, 0.02 + 2.5 * max(hollow, 0.0), abs(mirrored.y)));
    return mix(sky, sky_light * 0.22 + sun_light * vec3(0.012, 0.018, 0.008), hills) * transmittance + inscatter;
}

// A material's bumps as they drift with the current, from -1 to 1. Two copies take turns, so that neither is
// stretched far: Vlachos, "Water Flow in Portal 2" (2010).
vec4 carried(float map, vec2 place, float repeat, float stagger) {
    vec2 ages = fract(seconds / FLOW_CYCLE + stagger + vec2(0.0, 0.5)) - 0.5;
    vec4 first = texture(materials, vec3((place - stream.xy * ages.x * FLOW_CYCLE) / repeat, map)) * 2.0 - 1.0;
    vec4 second = texture(materials, vec3((place - stream.xy * ages.y * FLOW_CYCLE) / repeat + 0.37, map)) * 2.0 - 1.0;
    vec2 weights = normalize(0.5 - abs(ages));
    return first * weights.x + second * weights.y;
}

void main() {
    float depth = (stream.z - height_at(kept_within(atlas_uv, atlas_bounds))) * true_scale;
    float away = length(ground);
    Land land = land_at(ground);
    vec3 sun = sun_light * land.sun * unclouded(ground);

    vec2 place = true_eye.xz + ground.xz * true_scale, near = fine_place(ground).xz;
    vec2 waves = texture(noise, near / 48.0 + seconds * vec2(2.0, 0.5) / 128.0).xy * 2.0 - 1.0;
    // Gusts roughen some patches and leave others calm.
    float gust = smoothstep(0.45, 0.95, texture(noise, place / vec2(6144.0, 3072.0) + 0.2).z);
    vec2 lean = waves * (0.05 + 0.06 * gust);
    if (!FAST) {
        lean += (texture(noise, near.yx / 12.0 - seconds * vec2(1.0, 3.0) / 128.0).yx - 0.5) * (0.055 + 0.08 * gust);
        lean += (texture(noise, place / 768.0 + vec2(seconds / 1024.0, 0.0)).xy - 0.5) * 0.024;
    }
    float speed = FLOWS ? length(stream.xy) : 0.0, foam = 0.0, froth = 0.0;
    vec3 face = normalize(cross(dFdy(ground), dFdx(ground)));
    if (FLOWS) {
        float stagger = texture(noise, near / 384.0).z;
        vec4 eddies = carried(CANOPY_MAP, near, 48.0, stagger);
        vec4 ripples = FAST ? eddies.yxwz : carried(SCREE_MAP, near, 6.0, stagger + 0.25);
        lean = mix(lean, 0.5 * lean + (eddies.xy + 0.5 * ripples.xy) * 0.075 * min(speed, 3.0), smoothstep(0.0, 0.5, speed));
        // It breaks where it is fast or falls.
        float churn = max(smoothstep(1.0, 5.5, speed), smoothstep(0.3, 0.9, length(face.xz)));
        froth = 0.7 * eddies.w + 0.45 * ripples.w + 0.3 * ripples.z;
        foam = 0.95 * smoothstep(0.0, 1.0, 1.35 * churn - 0.2 + froth * min(6.0 * churn, 1.0));
    }
    vec3 up = CURVED ? normalize(true_place - vec3(0.0, from_cells[3].y, 0.0) - body_centre) : ground_to_world[1].xyz;
    vec3 normal = normalize(up + mat3(ground_to_world) * vec3(lean.x, 0.0, lean.y));
    vec3 direction = CURVED ? normalize(true_place) : mat3(ground_to_world) * ground / away;
    vec3 mirrored = reflect(direction, normal);

    // Waves too small to see still tilt toward the eye, so even far water is no perfect mirror.
    float grazing = min(1.0 - abs(dot(direction, normal)), 0.94 - 0.03 * gust);
    float fresnel = 0.03 + 0.97 * pow(max(grazing, 0.0), 4.0);
    // There is one mirror, and it is wrong for water that lies far above or below it, or slopes.
    float mismatch = RIVERS ? max(smoothstep(0.0, 12.0 + 0.015 * away, abs(stream.z - mirror_level) * true_scale), smoothstep(1.5, 3.0, speed)) : 0.0;
    vec3 reflected = sky_reflection(mirrored, REFLECTS ? land.hollow * mismatch : land.hollow);
    // From below, the mirror shows nothing.
    float dullness = max(max(0.08 + 0.5 * gust, mismatch), step(0.0, ground.y));
    if (REFLECTS) reflected = mix(world_reflection(direction, mirrored, up, 0.001 + 0.003 * gust), reflected, dullness);
    // They also spread the sun's glint into a path.
    float sharpness = mix(9000.0, 900.0, clamp(away * true_scale / 1500.0, 0.0, 1.0)) / (1.0 + 2.0 * gust);
    vec3 tilt = normalize(to_sun - direction) - normal;
    // From space, all of the waves are too small to see.
    if (SPACE) sharpness = mix(sharpness, 150.0, aloft);
    vec3 glint = sun * transmittance * sharpness * (SPACE ? mix(0.004, 0.02, aloft) : 0.004) * exp(-0.5 * sharpness * dot(tilt, tilt));
    reflected += glint;

    vec3 light = sun * max(dot(to_sun, up), 0.0) + sky_light;
    vec3 body = mix(DEEP, SHALLOW, exp(-max(depth, 0.0) / 6.0)) * light * transmittance + inscatter;
    // From afar, a stream must read as water and not as its bed.
    float cloudiness = 1.0 - exp(-max(depth, 0.0) / (FLOWS ? 0.15 + 1.2 / (1.0 + away * true_scale / 80.0) : 1.6));
    float alpha = mix(cloudiness, 1.0, fresnel);
    // Nor does the water mirror a sky that the eye is outside of.
    if (SPACE) reflected = mix(reflected, glint + inscatter + 0.3 * sky_light * transmittance, aloft);
    vec3 colour = (body * cloudiness * (1.0 - fresnel) + reflected * fresnel) / alpha;
    float edge = clamp(depth / 0.15, 0.0, 1.0);
    if (FLOWS) {
        vec3 white = FOAM * (0.8 + 0.35 * froth) * (sun * max(0.25 + 0.75 * dot(face, sun_in_ground) * sign(face.y), 0.1) + sky_light) * transmittance + inscatter;
        colour = mix(colour * alpha, white, foam) / mix(alpha, 1.0, foam);
        // A narrow stream gives way to its painted thread, and the sea takes over at its mouth.
        alpha = mix(alpha, 1.0, foam) * smoothstep(LEAST_SHARE, FULL_SHARE, stream.w) * clamp((stream.z - water_level) * true_scale / 0.2, 0.0, 1.0);
        edge = clamp(depth / 0.08, 0.0, 1.0);
    }
    out_colour = vec4(to_picture(colour), alpha * edge);
}
