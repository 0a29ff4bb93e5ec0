// How far the wind moves a point of a plant, whose tint's alpha is 1. Each has its own beat, from its bearing:
// Sousa, "Vegetation Procedural Animation and Shading in Crysis" (2007).
vec3 sway(vec3 point, float leafiness) {
    if (!WIND) return vec3(0.0);
    // Whole turns in the 8,192 seconds after which the clock wraps: about 5 s for the trunk, and 1.6 for twigs.
    vec2 phases = fract(seconds / 8192.0 * vec2(1664.0, 5120.0)) * 6.2832 + 40.0 * rotation.y;
    float trunk = point.y * point.y * (0.6 + sin(phases.x) + 0.3 * sin(2.0 * phases.x + 1.0));
    float twig = leafiness * length(point.xz) * sin(phases.y + dot(point, vec3(31.0, 17.0, 23.0)));
    return (vec3(0.008, 0.0, 0.003) * trunk + vec3(0.006, 0.012, 0.006) * twig) * half_size.y * tint.a;
}
