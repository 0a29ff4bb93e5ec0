#version 450
#include "frame.glsl"
#include "air.glsl"
#include "bend.glsl"
#include "shadows.glsl"
#include "materials.glsl"
#include "random.glsl"
#include "tile.glsl"

// `Sod` in src/render/passes/grass.rs: one true-scale square metre.
layout(location = 0) in vec3 corner;
layout(location = 1) in uint seed;
layout(location = 2) in vec4 heights;
layout(location = 3) in vec4 tile;

layout(push_constant) uniform GrassPush {
    // The blades that a sod has out to `thick_until`, and the distance at which there are none.
    float most_blades;
    float thick_until;
    float reach;
};

// As model.vert's.
layout(location = 0) out vec3 out_sunlit;
layout(location = 1) out vec3 out_skylit;
layout(location = 2) out vec3 out_inscatter;
layout(location = 3) out vec3 out_on_shadow_map;
layout(location = 4) out vec3 out_uv;

const vec3 STRAW = vec3(0.3, 0.26, 0.11);
const vec3 FLOWERS[3] = {vec3(0.6, 0.6, 0.55), vec3(0.62, 0.46, 0.02), vec3(0.22, 0.12, 0.42)};

// In a square metre, and how far off the largest is seen.
const float MOST_PEBBLES = 44.0, PEBBLE_REACH = 12.0;

// A pebble is a blade's five corners, turned to face the eye and shaded as if it were round. The first are the largest.
void pebble(uint vertex, uint blade, vec3 sight, vec3 up, vec4 traits, float grown, out vec3 offset, out vec3 normal) {
    vec3 right = normalize(cross(sight, up) + 1e-6), top = cross(right, sight);
    vec2 outline[5] = {vec2(-0.75, 0.0), vec2(0.75, 0.0), vec2(-1.0, 0.5), vec2(1.0, 0.5), vec2(0.0, 1.0)};
    vec2 corner = outline[vertex] + (random(floatBitsToUint(traits.x + 3.0 * traits.y) + vertex).xy - 0.5) * vec2(0.9, 0.5);
    float size = 0.06 * inversesqrt(1.0 + 0.7 * float(blade)) * (0.45 + 0.8 * traits.x * traits.x) * grown;
    offset = (right * corner.x + top * corner.y * 1.3 + up * 0.1) * size;
    normal = normalize(right * corner.x * 0.8 + up * (0.1 + corner.y) - sight * (1.0 - corner.y));
}

void main() {
    // A blade has two vertices at its root, two half way up, and a tip.
    uint blade = gl_VertexIndex / 5, vertex = gl_VertexIndex % 5;
    float along = float(vertex / 2) / 2.0, side = vertex == 4 ? 0.0 : float(vertex % 2) - 0.5;
    // A flower takes two: its stem, and then its head.
    bool may_flower = random(seed + (blade | 1) * 2 + 1).w > 0.95;
    uint own_seed = seed + (may_flower ? blade | 1 : blade) * 2;
    vec4 lot = random(own_seed), traits = random(own_seed + 1);

    vec2 edges = mix(heights.xz, heights.yw, lot.x);
    vec3 root = vec3(corner.x + lot.x / true_scale, mix(edges.x, edges.y, lot.y), corner.y + lot.y / true_scale);
    float away = length(root), metres = away * true_scale;
    vec2 atlas_uv = tile.xy + lot.xy * tile.zw;
    vec4 texel = textureLod(atlas, atlas_uv, 0.0);
    vec4 surface = vec4(decode_normal(texel), mix(edges.x, edges.y, lot.y) - from_cells[3].y);
    Land land = land_at(root);
    land.wetness = decode_wetness(texel);
    Material soil = material(root, surface, land, 1.0, away);

    // With distance the last blades sink into the ground, and the rest widen to fill in for them.
    float share = min(thick_until / metres, 1.0);
    float grown = clamp(4.0 - 4.0 * float(blade) / (most_blades * share * sqrt(share)), 0.0, 1.0);
    grown *= (1.0 - smoothstep(0.3 * reach, reach, metres)) * ramp(soil.turf - 0.1 - 0.8 * lot.z, 0.2);
    vec2 place = fine_place(root).xz;
    vec2 clumps = textureLod(noise, place / 24.0, 0.0).zw;
    bool is_in_bloom = may_flower && traits.w > 1.0 - 0.05 * smoothstep(0.55, 1.0, clumps.y) * soil.turf, is_flower = is_in_bloom && blade % 2 == 1;
    float height = (0.13 + 0.32 * clumps.x * clumps.x) * (is_in_bloom ? 1.3 : 0.55 + traits.x * traits.x) * grown;
    float width = 0.009 * pow(share, -0.7) * min(grown * 2.0, 1.0);

    vec2 bearing = vec2(cos(lot.w * 6.283), sin(lot.w * 6.283));
    float gust = textureLod(noise, place / 96.0 - vec2(seconds / 32.0, 0.0), 1.0).z;
    vec2 lean = bearing * (0.15 + 0.7 * traits.y * traits.y) + vec2(0.45 * gust, 0.0);
    // It turns its face to the eye, so that none is wasted edge-on.
    vec2 across = normalize(vec2(-root.z, root.x) + 1e-6) * side * width * (1.0 - 0.25 * along);
    // A flower is only its head: a blade that is short, wide and held up high.
    if (is_flower) {
        across *= vertex < 2 ? 1.0 : 2.6;
        along = 1.0 - (1.0 - along) * 1.9 * width / max(height, 0.05);
    }
    vec2 aside = across + lean * height * along * along;
    vec3 offset = vec3(aside.x, height * along - 0.02, aside.y);
    vec3 normal = normalize(surface.xyz + vec3(bearing.x, 0.0, bearing.y) * 0.4 * sqrt(share));
    // Where the ground is stony, a sod's first blades are pebbles instead.
    bool is_pebble = float(blade) < MOST_PEBBLES * soil.gravel && soil.turf < 0.1 + 0.8 * lot.z && !may_flower;
    if (is_pebble) pebble(vertex, blade, root / away, surface.xyz, traits, 1.0 - smoothstep(0.3, 1.0, metres * (0.4 + 0.04 * float(blade)) / PEBBLE_REACH), offset, normal);
    vec3 world = mat3(ground_to_world) * ((CURVED ? bent(root) : root) + offset / true_scale);
    gl_Position = to_clip * vec4(world, 1.0);
    out_on_shadow_map = on_shadow_map(world, vec3(0.0));
    out_uv = vec3(0.0);

    // Lit much as the ground is, so that it fades into it.
    vec3 albedo = mix(soil.albedo, STRAW, along * smoothstep(0.8, 1.0, traits.z) * 0.6) * (0.8 + 0.4 * traits.z);
    albedo = mix(soil.albedo, albedo * mix(0.35, 1.45, along), sqrt(share));
    if (is_flower) albedo = FLOWERS[int(clumps.x * 5.0) % 3] * mix(0.35, 0.8, land.sun * ramp(sun_in_ground.y - 0.15, 0.3));
    if (is_pebble) albedo = soil.albedo * (0.7 + 0.6 * traits.z) * (vertex < 2 ? 0.25 : 1.0);
    float glow = is_pebble ? 0.0 : 0.5 * along * pow(max(dot(root / away, sun_in_ground), 0.0), 3.0);
    vec3 transmittance;
    haze(world, true_eye.y, transmittance, out_inscatter);
    out_sunlit = albedo * transmittance * sun_light * land.sun * (max(dot(normal, sun_in_ground), 0.0) + glow);
    out_skylit = albedo * transmittance * ambient_light(normal.y, land.hollow) * under_canopy(land.forest, 0.0);
}
