// Rock that has broken into blocks: Worley, "A Cellular Texture Basis Function" (1996). It is solid, so
// it never stretches on a cliff.

struct Facet {
    // Of the block that a place is in, from -1 to 1.
    vec2 lean;
    float tone;
    // 1 in the crack between two blocks.
    float crack;
};

// `size` is a block's, and must divide the 768 m after which `fine_place` wraps. Blocks that are under
// a few of `pixel` fade away.
Facet facet_at(vec3 place, vec3 size, float pixel) {
    vec3 point = place / size, first = floor(point - 0.5);
    vec4 nearest = vec4(0.0);
    vec2 distances = vec2(9.0);
    vec3 outward = vec3(0.0);
    for (int corner = 0; corner < 8; corner++) {
        vec3 cell = first + vec3(corner & 1, corner >> 1 & 1, corner >> 2);
        uvec3 index = uvec3(mod(cell, 768.0 / size));
        uint bits = index.x * 0x9E3779B1u ^ index.y * 0x85EBCA6Bu ^ index.z * 0xC2B2AE35u;
        bits = (bits ^ bits >> 15) * 0x7FEB352Du;
        vec4 lot = unpackUnorm4x8(bits ^ bits >> 16);
        float away = distance(cell + 0.15 + 0.7 * lot.xyz, point);
        nearest = away < distances.x ? lot : nearest;
        outward = away < distances.x ? point - cell - 0.15 - 0.7 * lot.xyz : outward;
        distances = vec2(min(away, distances.x), min(max(away, distances.x), distances.y));
    }
    float blur = pixel / size.y, shown = 1.0 - smoothstep(0.15, 0.5, blur), width = (0.02 + 0.07 * nearest.w * nearest.w) / sqrt(max(size.y, 1.0));
    float crack = (1.0 - smoothstep(0.0, width + blur, distances.y - distances.x)) * width / (width + blur);
    // A block's edges are worn round.
    float edge = 1.0 - smoothstep(0.0, 0.22, distances.y - distances.x);
    return Facet((nearest.zx * 2.0 - 1.0 + 2.2 * edge * outward.xz) * shown, (nearest.w * 2.0 - 1.0 + 2.0 * edge * (outward.y - 0.2)) * shown, crack * shown);
}

// A facet as a texel of a material's map.
vec4 as_texel(Facet facet, float lean, float tone) {
    return vec4(facet.lean * lean, facet.tone * tone - 0.65 * facet.crack, 0.0);
}
