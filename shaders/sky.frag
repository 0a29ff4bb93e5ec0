#version 450
#include "frame.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "cloud_march.glsl"
#include "display.glsl"

layout(location = 0) in vec3 ray;
layout(location = 1) in vec3 vertex_colour;
layout(location = 0) out vec4 out_colour;

// How much of a pixel the sun covers.
float sun_disc(vec3 direction) {
    vec3 aside = direction - to_sun;
    float inside = (1.0 - dot(aside, aside) / (sun_radius * sun_radius)) * 4.0;
    return clamp(min(inside, direction.y * 500.0 + 0.5), 0.0, 1.0) * (1.0 - submerged());
}

void main() {
    if (FAST) {
        out_colour = vec4(dithered(vertex_colour + sun_disc(normalize(ray)) * sun_light * 8.0), 1.0);
        return;
    }
    vec3 direction = normalize(REFLECTED ? reflect(ray, ground_to_world[1].xyz) : ray);
    vec3 sky = sky_colour(direction, 1.0);
    // The water makes its own glint.
    if (!REFLECTED) sky += sun_light * 30.0 * sun_disc(direction);
    if (CLOUDS) sky = with_clouds(sky, direction * mat3(ground_to_world));
    out_colour = vec4(to_picture(sky), 1.0);
}
