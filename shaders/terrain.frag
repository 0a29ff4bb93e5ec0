#version 450

layout(constant_id = 0) const uint COLOURING = 0;
layout(constant_id = 2) const bool NEAR = true;
layout(constant_id = 3) const bool DETAIL = true;
layout(constant_id = 4) const bool HIGH = true;
layout(constant_id = 5) const bool WATER = true;
const uint MATERIALS = 0;

#include "frame.glsl"
#include "display.glsl"
#include "shade.glsl"
#include "materials.glsl"
#include "srgb.glsl"
#include "tile.glsl"

// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 0) centroid in vec4 uvs;
layout(location = 1) in vec3 ground;
layout(location = 2) centroid in vec3 kept;
layout(location = 3) centroid in vec3 added;
layout(location = 4) in vec3 tangent;
layout(location = 5) in vec3 shadow_map_place;
layout(location = 0) out vec4 out_colour;

void main() {
    // Biased, because at a slant the chosen mip level suits one direction and blurs the other.
    vec4 tile = decode_tile(texture(atlas, uvs.xy, -1.0));
    vec3 normal = HIGH ? normalize(tile.xyz) : tile.xyz;
    float away = length(ground);
    Shade shade = shade_at(ground, away, HIGH);
    // From very far off, woods would hide the lie of the land.
    shade.forest /= 1.0 + away * life_scale / 120000.0;
    float depth = water_depth(tile.w);

    Material surface;
    if (COLOURING == MATERIALS) {
        float closeness = NEAR ? clamp(2.0 - 2.0 * away / fine_end, 0.0, 1.0) : 0.0;
        vec3 offset = ground * life_scale;
        surface = material(life_eye + offset, vec3(fine_eye.x, life_eye.y, fine_eye.y) + offset, normal, shade, depth, closeness);
    } else {
        // A photograph has been exposed once already.
        surface = Material(from_srgb(texture(own_picture, uvs.zw).rgb) * 0.55, vec2(0.0));
    }
    // Ground is darker where it is wet.
    if (WATER) surface.albedo *= 1.0 - 0.4 * ramp(depth + 0.15, 0.3);

    vec3 bumped = normal;
    if (NEAR || HIGH) {
        // The vertex's tangent, turned to lie in the surface that the tile describes.
        vec3 bitangent = normalize(cross(tangent, normal));
        bumped = normalize(normal + cross(normal, bitangent) * surface.bump.x + bitangent * surface.bump.y);
    }

    // Bumps can't catch a sun that is behind the hill.
    float sun = max(dot(bumped, sun_in_ground), 0.0) * ramp(dot(normal, sun_in_ground), 0.15) * shade.sun;
    if (NEAR) sun *= unshaded(shadow_map_place);
    vec3 light = sun_light * sun + ambient_light(bumped.y, shade.hollow);
    out_colour = vec4(to_display(surface.albedo * light * kept + added), 1.0);
}
