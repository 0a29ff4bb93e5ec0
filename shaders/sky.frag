#version 450
#include "frame.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "cloud_march.glsl"
#include "display.glsl"

layout(location = 0) in vec3 ray;
layout(location = 1) in vec3 vertex_colour;
layout(location = 2) in vec4 by_sun;
layout(location = 3) flat in vec4 sun;
layout(location = 0) out vec4 out_colour;

// The sun's light, times the share of a pixel that it covers.
vec3 sun_disc() {
    vec3 aside = by_sun.xyz / max(by_sun.w, 1e-6);
    return sun.rgb * clamp(4.0 * min(1.0 - dot(aside, aside), sun.a + aside.y + 0.125), 0.0, 1.0);
}

void main() {
    if (FAST) {
        out_colour = vec4(dithered(vertex_colour + sun_disc() * 8.0), 1.0);
        return;
    }
    vec3 direction = normalize(REFLECTED ? reflect(ray, ground_to_world[1].xyz) : ray);
    vec3 sky = sky_colour(direction, 1.0);
    // The water makes its own glint.
    if (!REFLECTED) sky += 30.0 * sun_disc();
    if (CLOUDS) sky = with_clouds(sky, direction * mat3(ground_to_world));
    out_colour = vec4(to_picture(sky), 1.0);
}
