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
layout(location = 4) flat in vec3 shares;
layout(location = 0) out vec4 out_colour;

// The sun's light, times the share of a pixel that it covers.
vec3 sun_disc() {
    vec3 aside = by_sun.xyz / max(by_sun.w, 1e-6);
    return sun.rgb * clamp(4.0 * min(1.0 - dot(aside, aside), sun.a + aside.y + 0.125), 0.0, 1.0);
}

// Each square of a lattice round the eye may hold one, and a few are far brighter than the rest.
vec3 starlight(vec3 direction) {
    const float SQUARES = 70.0;
    vec3 square = floor(direction * SQUARES);
    vec4 lot = random(uint(dot(square + SQUARES, vec3(1.0, 151.0, 22801.0))));
    float pixels = distance(normalize(square + 0.2 + 0.6 * lot.xyz), direction) * focal_length;
    float brightness = 0.016 * pow(lot.w, 5.0) + 0.12 * pow(lot.w, 120.0);
    return mix(vec3(0.75, 0.85, 1.2), vec3(1.15, 0.95, 0.75), lot.x) * brightness * exp(-pixels * pixels * 1.4) * smoothstep(0.0, 0.25, direction.y);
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
    if (!REFLECTED && shares.z > 0.0) sky += starlight(direction) * shares.z;
    if (CLOUDS) {
        vec4 cirrus = cirrus_along(direction * mat3(ground_to_world));
        sky = mix(sky, cirrus.rgb, cirrus.a);
    }
    // Elsewhere, the lower clouds have a pass of their own.
    if (CLOUDS && REFLECTED) {
        vec3 way = direction * mat3(ground_to_world);
        vec4 clouds = clouds_along(way, cloud_span(way), length(fwidth(way)));
        sky = sky * (1.0 - clouds.a) + clouds.rgb;
    }
    if (sees_space) sky = mix(sky, sky_from_space(direction) + 30.0 * sun_disc(), in_space);
    out_colour = vec4(to_picture(mix(sky, stand.rgb, stand.a)), 0.0);
}
