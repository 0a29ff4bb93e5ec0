#version 450
#include "frame.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "display.glsl"

layout(location = 0) in vec3 ray;
layout(location = 1) in vec3 vertex_colour;
layout(location = 0) out vec4 out_colour;

vec3 with_clouds(vec3 sky, vec3 direction) {
    float away = cloud_distance(direction);
    vec2 offset = direction.xz * away;
    float density = cloud_density(offset);
    // A cloud is dark where more of it lies toward the sun, or overhead.
    float sunward = cloud_density(offset + sun_in_ground.xz * 420.0 - direction.xz * 260.0);
    float lit = exp(-7.0 * max(sunward + 0.35 * density, 0.0));
    float glow = 1.0 + 2.5 * pow(max(dot(direction, sun_in_ground), 0.0), 12.0);
    vec3 cloud = sun_light * (0.1 + 0.66 * lit) * glow + sky_light;
    float opacity = smoothstep(0.0, 0.13, density) * smoothstep(0.01, 0.12, direction.y) * exp(-away / 80000.0);
    return mix(sky, cloud, opacity);
}

// How much of a pixel the sun covers.
float sun_disc(vec3 direction) {
    vec3 aside = direction - to_sun;
    float inside = (1.0 - dot(aside, aside) / (sun_radius * sun_radius)) * 4.0;
    return clamp(min(inside, direction.y * 500.0 + 0.5), 0.0, 1.0);
}

void main() {
    if (BAND == FAR) {
        out_colour = vec4(dithered(vertex_colour + sun_disc(ray) * sun_light * 8.0), 1.0);
        return;
    }
    vec3 direction = normalize(REFLECTED ? reflect(ray, ground_to_world[1].xyz) : ray);
    vec3 sky = sky_colour(direction);
    // The water makes its own glint.
    if (!REFLECTED) sky += sun_light * 30.0 * sun_disc(direction);
    if (CLOUDS) sky = with_clouds(sky, direction * mat3(ground_to_world));
    out_colour = vec4(to_picture(sky), 1.0);
}
