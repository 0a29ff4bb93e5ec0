#version 450
#include "frame.glsl"
#include "air.glsl"
#include "display.glsl"

layout(constant_id = 0) const bool CLOUDS = true;

layout(location = 0) in vec3 ray;
layout(location = 0) out vec4 out_colour;

const float SUN_RADIUS = 0.009;
const float CLOUD_HEIGHT = 5200.0;

// The sheet hangs over the camera: it is too high for flying to move it much.
float cloud_density(vec2 place) {
    vec2 drift = vec2(seconds / 8192.0, 0.0);
    float cover = texture(noise, place / 150000.0 + drift + 0.31).b;
    float billows = texture(noise, place / 36000.0 + 2.0 * drift).a;
    float wisps = texture(noise, place.yx / 9000.0 + 4.0 * drift).b;
    return cover * 0.5 + billows * 0.42 + wisps * 0.13 - 0.63;
}

vec3 with_clouds(vec3 sky, vec3 direction) {
    // The sheet curves down to the horizon.
    float away = CLOUD_HEIGHT / (max(direction.y, 0.0) + 0.055);
    vec2 place = direction.xz * away;
    float density = cloud_density(place);
    float sunward = cloud_density(place + to_sun.xz * 650.0);
    float lit = exp(-6.0 * max(sunward + 0.5 * density, 0.0));
    float glow = 1.0 + 2.5 * pow(max(dot(direction, to_sun), 0.0), 12.0);
    vec3 cloud = sun_light * (0.09 + 0.62 * lit) * glow + sky_light * 1.0;
    float opacity = smoothstep(0.0, 0.2, density) * smoothstep(0.015, 0.2, direction.y) * exp(-away / 110000.0);
    return mix(sky, cloud, opacity);
}

void main() {
    vec3 direction = normalize(ray);
    float disc = clamp((SUN_RADIUS - distance(direction, to_sun)) * 900.0, 0.0, 1.0) * ramp(direction.y, 0.002);
    vec3 sky = sky_colour(direction) + sun_light * 30.0 * disc;
    out_colour = vec4(to_display(CLOUDS ? with_clouds(sky, direction) : sky), 1.0);
}
