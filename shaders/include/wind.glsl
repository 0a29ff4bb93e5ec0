// How far the wind moves a vertex of a tree, whose tint's alpha is 1. Each tree has its own beat, from its bearing.
vec3 sway() {
    if (!CUT_OUT) return vec3(0.0);
    // Whole turns in the 8,192 seconds after which the clock wraps: about 5 s for the trunk, and 1.3 for twigs.
    vec2 phases = fract(seconds / 8192.0 * vec2(1664.0, 6144.0)) * 6.2832 + 40.0 * rotation.y;
    float trunk = position.y * position.y * (0.6 + sin(phases.x) + 0.3 * sin(2.0 * phases.x + 1.0));
    float twig = colour.a * length(position.xz) * sin(phases.y + dot(position, vec3(31.0, 17.0, 23.0)));
    return (vec3(0.011, 0.0, 0.004) * trunk + vec3(0.008, 0.016, 0.008) * twig) * half_size.y * tint.a;
}
