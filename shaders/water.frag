#version 450
#include "frame.glsl"
#include "air.glsl"
#include "display.glsl"
#include "shade.glsl"
#include "tile.glsl"

// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 0) centroid in vec2 atlas_uv;
layout(location = 1) in vec3 ground;
layout(location = 2) centroid in vec3 kept;
layout(location = 3) centroid in vec3 added;
layout(location = 0) out vec4 out_colour;

const vec3 SHALLOW = vec3(0.03, 0.105, 0.095);
const vec3 DEEP = vec3(0.003, 0.017, 0.03);

void main() {
    float depth = water_depth(decode_tile(textureLod(atlas, atlas_uv, 0.0)).w);
    float away = length(ground);
    Shade shade = shade_at(ground, away, true);

    vec2 place = life_eye.xz + ground.xz * life_scale;
    vec4 swell = texture(noise, place / 768.0 + vec2(seconds / 1024.0, 0.0)) * 2.0 - 1.0;
    vec2 waves = texture(noise, place / 48.0 + seconds * vec2(2.0, 0.5) / 128.0).xy * 2.0 - 1.0;
    vec2 ripples = texture(noise, place.yx / 12.0 - seconds * vec2(1.0, 3.0) / 128.0).yx * 2.0 - 1.0;
    // Gusts roughen some patches and leave others calm.
    vec2 lean = swell.xy * 0.025 + (waves + ripples * 0.7) * (0.085 + 0.05 * swell.z);
    vec3 normal = mat3(ground_to_world) * normalize(vec3(lean.x, 1.0, lean.y));
    vec3 direction = mat3(ground_to_world) * ground / away;

    // Waves too small to see still tilt toward the eye, which lifts the reflection off the horizon.
    float grazing = min(1.0 - abs(dot(direction, normal)), 0.9 - 0.02 * swell.z);
    float fresnel = 0.02 + 0.98 * pow(max(grazing, 0.0), 5.0);
    vec3 mirrored = reflect(direction, normal);
    vec3 reflection = sky_colour(normalize(vec3(mirrored.x, abs(mirrored.y) + 0.1, mirrored.z)));
    // In a valley, low reflections are of hillsides and not of sky.
    float hills = 0.75 * (1.0 - smoothstep(0.0, 0.02 + 2.5 * max(shade.hollow, 0.0), abs(mirrored.y)));
    reflection = mix(reflection, sky_light * 0.22 + sun_light * vec3(0.012, 0.018, 0.008), hills);
    // Small waves also spread the sun's glint.
    float sharpness = mix(700.0, 70.0, clamp(away * life_scale / 2500.0, 0.0, 1.0));
    reflection += sun_light * shade.sun * sharpness * 0.025 * exp(sharpness * (dot(mirrored, to_sun) - 1.0));

    vec3 light = sun_light * shade.sun * max(sun_in_ground.y, 0.0) + sky_light;
    vec3 body = mix(DEEP, SHALLOW, exp(-max(depth, 0.0) / 7.0)) * light;
    float murk = 1.0 - exp(-max(depth, 0.0) / 1.6);
    float alpha = mix(murk, 1.0, fresnel);
    vec3 colour = (body * murk * (1.0 - fresnel) + reflection * fresnel) / alpha;
    out_colour = vec4(to_display(colour * kept + added), alpha * clamp(depth / 0.15, 0.0, 1.0));
}
