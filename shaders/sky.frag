#version 450
#include "frame.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "cloud_march.glsl"
#include "display.glsl"
#include "floor.glsl"

layout(location = 0) in vec3 ray;
layout(location = 1) in vec3 vertex_colour;
layout(location = 2) in vec4 by_sun;
layout(location = 3) flat in vec4 sun;
layout(location = 4) flat in vec2 shares;
layout(location = 0) out vec4 out_colour;

// The sun's light, times the share of a pixel that it covers.
vec3 sun_disc() {
    vec3 aside = by_sun.xyz / max(by_sun.w, 1e-6);
    return sun.rgb * clamp(4.0 * min(1.0 - dot(aside, aside), sun.a + aside.y + 0.125), 0.0, 1.0);
}

void main() {
    float in_space = shares.x;
    vec4 stand = !REFLECTED && shares.y > 0.0 ? floor_along(normalize(ray)) * vec4(1.0, 1.0, 1.0, shares.y) : vec4(0.0);
    bool sees_space = SPACE && !AIRLESS && !REFLECTED && in_space > 0.0;
    if (FAST) {
        vec3 colour = sees_space ? mix(vertex_colour, tone_mapped(sky_from_space(normalize(ray))), in_space) : vertex_colour;
        if (shares.y > 0.0) colour = mix(colour, tone_mapped(stand.rgb), stand.a);
        out_colour = vec4(dithered(colour + sun_disc() * 8.0, gl_FragCoord.xy), 1.0);
        return;
    }
    vec3 direction = normalize(REFLECTED ? reflect(ray, ground_to_world[1].xyz) : ray);
    vec3 sky = sky_colour(direction, 1.0);
    // The water makes its own glint.
    if (!REFLECTED) sky += 30.0 * sun_disc();
    // Elsewhere, clouds have a pass of their own.
    if (CLOUDS && REFLECTED) {
        vec3 way = direction * mat3(ground_to_world);
        vec4 clouds = clouds_along(way, cloud_span(way), length(fwidth(way)));
        sky = sky * (1.0 - clouds.a) + clouds.rgb;
    }
    if (sees_space) sky = mix(sky, sky_from_space(direction) + 30.0 * sun_disc(), in_space);
    out_colour = vec4(to_picture(mix(sky, stand.rgb, stand.a)), 1.0);
}
