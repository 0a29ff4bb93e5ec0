#version 450
#include "frame.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "display.glsl"

layout(location = 0) in vec3 ray;
layout(location = 1) in vec3 vertex_colour;
layout(location = 0) out vec4 out_colour;

const int CLOUD_STEPS = REFLECTED ? 14 : 36;

// `up` runs from 0 at the layer's base to 1 at its top.
float cloud_density(vec2 offset, float up, float cover, float blur) {
    vec2 place = cloud_place(offset);
    // A cloud has a flat base, and narrows toward its top.
    float body = cover + cloud_heaps(place, blur) - 0.3 * up * up - 0.7 * max(0.16 - up, 0.0);
    if (body < -0.13) return body;
    // Flat noise, drawn out in three different directions, adds up to a solid one.
    float height = up * CLOUD_DEPTH / CLOUD_PERIOD;
    float puffs = cloud_noise(vec2(place.x, place.y + 2.0 * height), 19.0, blur).a + cloud_noise(vec2(place.y, place.x - 2.0 * height), 23.0, blur).a;
    float wisps = cloud_noise(vec2(place.x + place.y, 1.5 * height), 47.0, blur).a;
    return body + 0.11 * puffs + 0.05 * wisps - 0.14;
}

// Marches up through the layer, front to back. `direction` is in ground space.
vec3 with_clouds(vec3 sky, vec3 direction) {
    float slant = cloud_slant(direction), stride = CLOUD_DEPTH / float(CLOUD_STEPS);
    vec2 run = direction.xz * slant;
    // The mip level at which the largest noise has a texel to a pixel, or to half a step.
    float blur = log2(max(CLOUD_BASE * slant * length(fwidth(direction)), 0.2 * stride * length(run)) / 384.0);
    float opacity = smoothstep(0.005, 0.07, direction.y) * exp(-CLOUD_BASE * slant / 55000.0) * (1.0 - submerged());
    if (opacity == 0.0) return sky;

    float glow = 1.0 + 2.0 * pow(max(dot(direction, sun_in_ground), 0.0), 12.0);
    float cover = cloud_cover(cloud_place(run * CLOUD_BASE)), clear = 1.0, last = -0.1;
    vec3 light = vec3(0.0), sunward = sun_in_ground * 0.28;
    for (int step = 1; step <= CLOUD_STEPS && clear > 0.02; step++) {
        float up = float(step) / float(CLOUD_STEPS);
        vec2 offset = run * (CLOUD_BASE + CLOUD_DEPTH * up);
        float density = cloud_density(offset, up, cover, blur);
        // The mean of what is above 0 since the last step, so that the steps don't show as bands.
        vec2 ends = max(vec2(last, density), 0.0);
        float mean = 0.5 * pow(ends.x + ends.y, 2.0) / (abs(last) + abs(density) + 1e-6);
        last = density;
        if (mean <= 0.0) continue;

        float stopped = clear * (1.0 - exp(-0.04 * mean * stride * min(slant, 6.0)));
        float in_the_way = cloud_density(offset + sunward.xz * CLOUD_DEPTH, up + sunward.y, cover, blur + 0.5);
        float lit = exp(-11.0 * max(in_the_way + 0.4 * mean + 0.035, 0.0)) * mix(0.5, 1.0, ramp(up - 0.15, 0.3));
        light += stopped * (sun_light * (0.055 + 0.08 * up + 0.72 * lit * glow) + sky_light * (1.05 + 0.5 * up));
        clear -= stopped;
    }
    return mix(sky, sky * clear + light, opacity);
}

// How much of a pixel the sun covers.
float sun_disc(vec3 direction) {
    vec3 aside = direction - to_sun;
    float inside = (1.0 - dot(aside, aside) / (sun_radius * sun_radius)) * 4.0;
    return clamp(min(inside, direction.y * 500.0 + 0.5), 0.0, 1.0);
}

void main() {
    if (FAST) {
        out_colour = vec4(dithered(vertex_colour + sun_disc(ray) * sun_light * 8.0), 1.0);
        return;
    }
    vec3 direction = normalize(REFLECTED ? reflect(ray, ground_to_world[1].xyz) : ray);
    vec3 sky = sky_colour(direction, 1.0);
    // The water makes its own glint.
    if (!REFLECTED) sky += sun_light * 30.0 * sun_disc(direction);
    if (CLOUDS) sky = with_clouds(sky, direction * mat3(ground_to_world));
    out_colour = vec4(to_picture(sky), 1.0);
}
