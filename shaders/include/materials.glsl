// What the ground is made of, by slope, height and curvature. Lengths are true-scale metres.

#include "facets.glsl"

const vec3 LUSH_GRASS = vec3(0.06, 0.088, 0.028);
const vec3 DRY_GRASS = vec3(0.155, 0.142, 0.054);
const vec3 TUNDRA = vec3(0.125, 0.105, 0.055);
const vec3 SOIL = vec3(0.14, 0.108, 0.068);
const vec3 SCRUB = vec3(0.036, 0.056, 0.02);
const vec3 FOREST = vec3(0.022, 0.041, 0.014);
const vec3 LITTER = vec3(0.088, 0.06, 0.032);
const vec3 MOSS = vec3(0.042, 0.058, 0.018);
const vec3 DARK_ROCK = vec3(0.068, 0.07, 0.068);
const vec3 PALE_ROCK = vec3(0.19, 0.178, 0.15);
const vec3 SCREE = vec3(0.142, 0.135, 0.118);
const vec3 SAND = vec3(0.235, 0.21, 0.15);
const vec3 SHINGLE = vec3(0.2, 0.185, 0.155);
// What a stream looks like from afar, with the sky in it, and where it is white.
const vec3 THREAD = vec3(0.095, 0.16, 0.24), TORRENT = vec3(0.4, 0.43, 0.45);
const vec3 DUNE = vec3(0.34, 0.235, 0.125);
const vec3 DESERT_PAVEMENT = vec3(0.2, 0.13, 0.075);
const vec3 RED_ROCK = vec3(0.23, 0.105, 0.055);
const vec3 SNOW = vec3(0.5, 0.53, 0.57);
const vec3 REGOLITH = vec3(0.13, 0.127, 0.122);
// Under a picture of the user's own. A photograph has been exposed once already.
const vec3 BLANK = vec3(0.55);

// As in src/heights/water.rs.
const float GRAVEL_ENDS = 0.6;

struct Material {
    vec3 albedo;
    // The normal's lean along the tangent and the bitangent.
    vec2 bump;
    // From snow, at 0, to bare rock.
    float roughness;
    // The share of it that grass grows on.
    float turf;
    // The share of it that real trees stand over.
    float canopy;
    // And the share that loose stones lie on.
    float gravel;
};

// Everything that the textures say about a place. Each runs from -1 to 1.
struct Grain {
    // Noise at three sizes, which breaks up every border and bends the rest so that no tiling shows.
    vec2 broad, patches, mottle;
    // A bed of rock's brightness and its lean.
    vec2 strata;
    // Heights of small, scattered things.
    float tufts;
    // Where it is among the rock's blocks.
    vec3 jointed;
    vec4 rock, broken, gullies, crowns, grass, scree, sand, snow, litter, dunes;
};

// The bias for the mip level. Without an anisotropic filter, ground that is seen at a slant needs one.
float sharpening = 0.0;

// From -1 to 1, and so 0 where its mip levels have averaged it away.
vec4 detail(float map, vec2 uv) {
#ifdef GL_VERTEX_SHADER
    return textureLod(materials, vec3(uv, map), 0.0) * 2.0 - 256.0 / 255.0;
#else
    return texture(materials, vec3(uv, map), sharpening) * 2.0 - 256.0 / 255.0;
#endif
}

vec2 noise_at(vec2 uv) {
#ifdef GL_VERTEX_SHADER
    return textureLod(noise, uv, 0.0).zw * 2.0 - 256.0 / 255.0;
#else
    return texture(noise, uv, sharpening).zw * 2.0 - 256.0 / 255.0;
#endif
}

// Laid on from the sides, so that it never stretches on a cliff and its grooves run downhill.
vec4 sideways(float map, vec3 place, vec3 normal, float repeat, float slant) {
    vec2 facing = normal.xz * normal.xz + 1e-4;
    float southness = smoothstep(0.25, 0.75, facing.y / (facing.x + facing.y));
    // A side that has no share isn't read. Its mip level is unsure only where that share is nearly 0.
    vec4 east = vec4(0.0), south = vec4(0.0);
    if (southness < 1.0) east = detail(map, vec2(place.z, slant * place.x - place.y) / repeat);
    if (southness > 0.0) south = detail(map, vec2(place.x, slant * place.z - place.y) / repeat + 0.4);
    // Down a face is away from the hill.
    east.xy = vec2(east.y * sign(normal.x), east.x);
    south.y *= sign(normal.z);
    return mix(east, south, southness);
}

// The same from above too, where the ground is not steep.
vec4 all_round(float map, vec3 place, vec3 normal, float repeat) {
    vec4 top = detail(map, place.xz / repeat);
    return normal.y < 0.7 ? mix(sideways(map, place, normal, repeat, 0.0), top, smoothstep(0.55, 0.7, normal.y)) : top;
}

// `closeness` fades the finest textures.
Grain grain_at(vec3 ground, vec3 normal, Land land, float closeness) {
    const vec4 NONE = vec4(0.0);
    Grain grain = Grain(NONE.xy, NONE.xy, NONE.xy, NONE.xy, 0.0, NONE.xyz, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE);
    if (!DETAIL) return grain;

    vec3 place = true_eye + ground * true_scale;
    grain.broad = noise_at(place.xz / 6144.0);
    grain.patches = noise_at(place.zx / 768.0 + grain.broad * 0.05);
    vec3 bent = place + vec3(grain.patches.x, grain.broad.x * 3.0, grain.patches.y) * 9.0;
    grain.rock = sideways(ROCK_MAP, bent, normal, 192.0, 0.25);
    grain.gullies = sideways(GULLY_MAP, bent, normal, 1536.0, 0.125);
    grain.crowns = detail(CANOPY_MAP, bent.xz / 384.0);
    // One line of the noise, laid up the cliff, gives beds of every thickness.
    grain.strata = noise_at(vec2(0.3, (bent.y + 0.125 * place.x + 0.25 * place.z + 60.0 * grain.broad.y) / 768.0)).yx * clamp(0.75 + 1.5 * grain.broad.y + 0.6 * grain.patches.y, 0.1, 1.3);
    grain.dunes = land.aridity * detail(SNOW_MAP, place.xz / 192.0 + 0.03 * grain.broad) * vec4(0.45, 0.45, 0.3, 0.0);
    if (BAND == FAR) return grain;

    vec3 near = fine_place(ground);
    grain.mottle = noise_at(near.xz / 96.0 + grain.patches * 0.06) * closeness;
    if (BAND == MIDDLE) return grain;
    grain.tufts = detail(CANOPY_MAP, near.zx / 96.0 + grain.patches * 0.03).w;

    vec2 level = near.xz + grain.mottle * 0.35;
    vec4 blocks = all_round(ROCK_MAP, near + grain.mottle.xyx * 0.4, normal, 24.0);
    vec4 chips = all_round(ROCK_MAP, near + blocks.www * 0.1, normal, 3.0);
    grain.rock += (blocks * 0.7 + chips * 0.55) * closeness;
    grain.grass = (detail(GRASS_MAP, level / 3.0) + detail(GRASS_MAP, level.yx / 48.0).yxzw * 0.6) * closeness;
    // Large stones lie over small ones.
    vec4 large = detail(SCREE_MAP, level / 6.0), small = detail(SCREE_MAP, level.yx / 1.5).yxzw;
    grain.scree = mix(small * vec4(1.0, 1.0, 1.2, 0.4) + vec4(0.0, 0.0, 0.4 * large.z, 0.6 * large.w), large + vec4(0.3, 0.3, 0.45, 0.0) * small, ramp(large.w - 0.12, 0.3)) * closeness;
    grain.litter = detail(LITTER_MAP, level / 2.0) * closeness;
    // Beds are wider than they are thick, and their joints wander.
    grain.jointed = near + vec3(0.2 * blocks.w, 0.12 * blocks.w + 0.4 * grain.mottle.y, -0.2 * blocks.w) + chips.www * 0.03;
    grain.broken = vec4(0.5, 0.5, 0.4, 0.0) * chips * closeness;
    grain.sand = detail(SAND_MAP, level / 4.0) * closeness;
    grain.snow = (detail(SNOW_MAP, level / 8.0) + detail(SNOW_MAP, near.xz / 96.0 + grain.patches * 0.1)) * closeness;
    return grain;
}

// Bare rock's blocks and grit. They cost as much as all the rest, so they are found only where that shows.
vec4 blocks_at(vec3 jointed, vec3 normal, float pixel) {
    vec4 slabs = as_texel(facet_at(jointed, vec3(12.0, 4.0, 12.0), pixel), 0.45, 0.2);
    vec4 lumps = as_texel(facet_at(jointed, vec3(2.0, 0.75, 2.0), pixel), 0.5, 0.2);
    return slabs + lumps + vec4(0.3, 0.3, 0.5, 0.0) * all_round(SCREE_MAP, jointed, normal, 0.75);
}

// Lays one material over a share of what is there.
void cover(inout Material below, vec3 albedo, vec4 surface, float roughness, float turf, float share) {
    below.albedo = mix(below.albedo, albedo * (1.0 + 0.8 * surface.z), share);
    below.bump = mix(below.bump, surface.xy, share);
    below.roughness = mix(below.roughness, roughness, share);
    below.turf = mix(below.turf, turf, share);
    below.gravel *= 1.0 - share;
}

// `tile` is the normal and the height, and `away` is the distance from the eye.
Material material(vec3 ground, vec4 tile, Land land, float closeness, float away) {
    if (COLOURING != MATERIALS && COLOURING != PARTIAL_DRAPE) return Material(BLANK, vec2(0.0), 0.0, 0.0, 0.0, 0.0);
    vec3 normal = normalize(tile.xyz);
    Grain grain = grain_at(ground, normal, land, closeness);

    float seeming_distance = away * true_scale / zoom;
    // Gullies stand in for the relief that lies between a coarse map's samples.
    float eroded = (0.35 + 0.65 * unmapped * smoothstep(0.0, invented_until, seeming_distance)) * ramp(length(normal.xz) - 0.3, 0.45) / (1.0 + seeming_distance / 50000.0);
    vec4 gullies = grain.gullies * eroded, rock = grain.rock + grain.gullies * 0.55;
    float hollow = land.hollow - 0.16 * gullies.w;
    float steepness = 1.0 - normal.y;
    float ragged = grain.patches.x * 0.6 + grain.mottle.x * 0.4;
    // Metres above where plants give out, and above the snow line. Snow lies lower in hollows and in the shade.
    vec2 above = (tile.w - contours.xz * land.warmth - contours.yw) * true_scale + grain.broad.y * 130.0 + ragged * 70.0;
    float frost = above.x + hollow * 200.0, altitude = above.y + clamp(hollow, -0.25, 0.8) * 620.0 - normal.z * 260.0;
    float damp = min(land.wetness.x / GRAVEL_ENDS, 1.0);
    float alpine = ramp(frost + 420.0, 900.0), arid = smoothstep(0.0, 1.0, land.aridity * (1.0 - damp + 0.3 * grain.broad.x + 0.2 * ragged));
    float bareness = steepness + 0.17 * alpine + 0.04 * ragged + 0.03 * grain.broad.x;

    if (AIRLESS) {
        // Lava has filled the lowest ground.
        float gravel = ramp(grain.mottle.x + 0.5 * grain.scree.w - 0.45, 0.8);
        vec4 grit = grain.scree * mix(0.12, 0.8, gravel) + grain.grass * 0.16;
        vec3 dust = REGOLITH * mix(0.55, 1.25, ramp(tile.w * true_scale + 1300.0, 2200.0)) * (1.0 + 0.1 * grain.broad.x + 0.1 * ragged + 0.5 * grit.z + 0.8 * steepness - 0.3 * hollow);
        Material bare = Material(dust, grit.xy * 0.6 + grain.rock.xy * 0.05, 0.5, 0.0, 0.0, 0.05 + 0.4 * gravel);
        cover(bare, PALE_ROCK, rock, 1.0, 0.0, ramp(steepness + rock.w * 0.075 - 0.25, 0.08));
        return bare;
    }

    float dryness = 0.38 + grain.broad.x * 0.24 + grain.patches.y * 0.3 + grain.mottle.y * 0.3 + alpine * 0.3 + land.aridity * 2.0 * (1.0 - damp) - 0.6 * damp - hollow;
    vec3 meadow = mix(mix(LUSH_GRASS, DRY_GRASS, clamp(dryness, 0.0, 1.0)), TUNDRA, alpine * alpine * 0.8);
    vec2 tussocks = grain.grass.xy * 0.7 + grain.crowns.xy * 0.08 + grain.rock.xy * (0.1 + 0.2 * alpine);
    Material top = Material(meadow * (1.0 + 0.7 * grain.grass.z + 0.16 * ragged - 0.22 * grain.tufts * (0.6 + grain.mottle.x)), tussocks, 0.3, 1.0 - 0.6 * alpine, 0.0, 0.0);

    float worn = bareness * 2.2 + 0.3 * dryness + 0.2 * grain.mottle.x + 0.12 * (rock.w - grain.grass.w) - 0.68;
    cover(top, SOIL, grain.scree * 0.6 + grain.grass * 0.5, 0.5, 0.3, 0.75 * ramp(worn, 0.25));
    float bushy = grain.patches.x * 0.3 + grain.mottle.y * 0.15 + grain.crowns.w * 0.4 + land.forest + 0.25 * damp + hollow * 0.6 + steepness;
    // Sand gathers on the level, and leaves stones on the slopes.
    float sandy = ramp(0.02 - steepness + 0.025 * (grain.broad.y + ragged - 0.5 * grain.scree.w) + 0.08 * hollow, 0.012);
    vec4 desert = mix(grain.scree * 0.9 + grain.rock * 0.22, grain.sand + grain.dunes, sandy);
    cover(top, mix(DESERT_PAVEMENT, DUNE, sandy) * (1.0 + 0.12 * ragged), desert, 0.35, 0.0, arid);
    cover(top, SCRUB, grain.crowns * 0.6 + grain.grass, 0.5, 1.0, 0.8 * ramp(bushy - 0.42 - 0.6 * alpine * alpine, 0.25) * (1.0 - arid));
    // In a desert, bushes that are too far off to be drawn are dots.
    cover(top, SCRUB * vec3(1.5, 0.9, 1.3), grain.grass, 0.5, 0.6, arid * (1.0 - sandy) * ramp(grain.tufts + 0.1 * ragged + 0.2 * hollow - 0.55, 0.2) * 0.7 * smoothstep(250.0, 600.0, seeming_distance));

    // Near the eye there are real trees, and from very far off woods would hide the lie of the land.
    float is_canopy = smoothstep(0.1, 0.6, away / trees_end);
    float wooded = land.forest / (1.0 + seeming_distance / 120000.0) + ragged * 0.22 + grain.crowns.w * 0.45;
    top.canopy = FAST ? 0.0 : land.forest * (1.0 - is_canopy);
    float mossy = ramp(grain.mottle.y + 0.3 * grain.grass.w - 0.35 * grain.litter.w + 0.4 * grain.patches.x + hollow - 0.05, 0.5);
    vec3 leaves = LITTER * (1.0 + vec3(0.7, 0.4, 0.1) * grain.litter.z);
    vec3 forest = mix(mix(leaves, MOSS, max(mossy, 0.7 * min(seeming_distance / 300.0, 1.0))), FOREST, is_canopy) * (1.15 + 0.3 * grain.broad.y + 0.3 * ragged);
    cover(top, forest, grain.crowns * 1.5 * is_canopy + mix(grain.litter * 1.2, grain.grass, mossy), 0.8, 0.05 + 0.25 * mossy, ramp(wooded - 0.5, 0.35));

    float talus = ramp(bareness + hollow * 0.12 + grain.scree.w * 0.025 + grain.rock.w * 0.03 - 0.255, 0.06);
    talus = max(talus * ramp(alpine - 0.3, 0.6), ramp(frost + 60.0 + 120.0 * (grain.mottle.x + grain.scree.w), 260.0));
    // Close up, each stone either shows or doesn't.
    talus = mix(talus, ramp(talus * 2.0 - 1.0 + 0.9 * grain.scree.w, 0.25), min(length(grain.scree.xyz) * 4.0, 1.0));
    cover(top, SCREE * (1.0 + 0.18 * grain.patches.y), grain.scree * vec4(1.3, 1.3, 1.7, 1.0) + grain.rock * 0.15, 0.6, 0.0, talus);
    top.gravel = max(talus, 0.5 * arid * (1.0 - sandy));
    if (WATER) {
        float shore = water_depth(tile.w) + 0.25 + ragged * 1.1 + grain.broad.x * 0.6 + (grain.sand.w - grain.grass.w) * 0.4;
        cover(top, SAND, grain.sand, 0.15, 0.0, ramp(shore, 0.7));
    }
    if (RIVERS) {
        // Floods leave bars of it on some stretches, and wash it from others.
        float shingle = ramp(land.wetness.x + (0.3 * grain.patches.y + 0.14 * grain.mottle.y + 0.1 * grain.scree.w) * (1.0 - land.wetness.x) * damp * damp * 2.0 - GRAVEL_ENDS - 0.2, 0.1);
        cover(top, SHINGLE * (1.0 + 0.2 * grain.mottle.x), grain.scree * vec4(1.1, 1.1, 1.2, 1.0), 0.5, 0.0, shingle);
        top.gravel = max(top.gravel, shingle);
    }
    top.bump += gullies.xy * 0.6;

    vec3 stone = mix(DARK_ROCK, PALE_ROCK, 0.5 + grain.broad.x * 0.25 + grain.patches.y * 0.2 + rock.w * 0.22);
    stone = mix(stone, mix(RED_ROCK, 0.8 * DUNE, ramp(grain.strata.x - 0.25, 0.9)), arid) * (1.0 + 0.3 * grain.strata.x);
    // Lichen stains it in crisp patches.
    stone *= mix(vec3(1.0), vec3(0.72, 0.72, 0.55), ramp(grain.litter.w * 0.25 + grain.tufts * 0.5 + grain.mottle.x * 0.3 - 0.3, 0.08) * closeness * (1.0 - arid));
    // Each bed stands out or lies back, as a ledge does.
    rock.xy += normal.xz * grain.strata.y * 0.7;
    float rocky = ramp(bareness - hollow * 0.16 + rock.w * 0.075 - 0.305, 0.04);
#ifndef GL_VERTEX_SHADER
    float pixel = sqrt(length(cross(dFdx(ground), dFdy(ground)))) * true_scale;
    if (BAND == NEAR && DETAIL && rocky * closeness > 0.0) grain.broken += blocks_at(grain.jointed, normal, pixel) * closeness;
#endif
    cover(top, stone, vec4(max(rock.xyz + grain.broken.xyz, vec3(-9.0, -9.0, -1.1)), rock.w), 1.0, 0.0, rocky);
    float holds_snow = 0.25 + min(altitude, 900.0) * 0.8e-4 + clamp(hollow * 0.62, -0.06, 0.16) - steepness - rock.w * 0.04 - grain.gullies.w * 0.11 + grain.broad.x * 0.06 + ragged * 0.04 - 0.05 * grain.broken.z * rocky;
    vec4 drifts = vec4(grain.snow.xy * 1.1 + grain.rock.xy * 0.08 + gullies.xy * 0.45, grain.snow.z * 0.8, 0.0);
    cover(top, SNOW, drifts, 0.08, 0.0, ramp(altitude - rock.w * 160.0 - gullies.w * 140.0, 40.0) * (0.7 * ramp(holds_snow, 0.025) + 0.3 * ramp(holds_snow + 0.02 - 0.06 * rock.z, 0.1)));
    // Streams that are too narrow for a mesh. They are bolder than they are wide, so that they aren't lost.
    float thread = min(land.wetness.y * 2.5, 1.0);
    if (RIVERS) cover(top, mix(THREAD, TORRENT, smoothstep(0.004, 0.1, steepness)), vec4(0.0), 0.0, 0.0, thread);
    return top;
}
