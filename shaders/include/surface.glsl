// The light that leaves the ground.

// `tile` is the normal and the height. `let_by` is the share of the sun that what stands
// on the ground lets by. The fourth is the part of the green that is the sky's.
vec4 lit_surface(Material surface, vec4 tile, vec3 tangent, vec3 local_sun, Land land, float let_by) {
    // The vertex's tangent, turned to lie in the surface that the tile describes.
    vec3 normal = normalize(tile.xyz), bitangent = normalize(cross(tangent, normal));
    vec3 bumped = normalize(normal + cross(normal, bitangent) * surface.bump.x + bitangent * surface.bump.y);
    // Bumps can't catch a sun that is behind the hill.
    float sun = max(dot(bumped, local_sun), 0.0) * ramp(dot(normal, local_sun), 0.15) * land.sun * let_by;
    // Ground is darker where it is wet.
    float dry = WATER ? 1.0 - 0.4 * max(ramp(water_depth(tile.w) + 0.15, 0.3), ramp(land.wetness.x - 0.95, 0.06)) : 1.0;
    vec3 ambient = (ambient_light(bumped.y, land.hollow) + side_light.rgb * dot(bumped.xz, sun_in_ground.xz) * 0.6 + bounce_light(bumped, surface.albedo, land)) * under_canopy(surface.canopy, 0.0);
    return surface.albedo.rgbg * dry * vec4(sun_light * sun + ambient, ambient.g);
}
