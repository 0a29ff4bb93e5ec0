// What the ground is made of, by slope, height and curvature. Lengths are life-size metres.

const vec3 LUSH_GRASS = vec3(0.056, 0.098, 0.022);
const vec3 DRY_GRASS = vec3(0.15, 0.145, 0.05);
const vec3 FOREST = vec3(0.02, 0.04, 0.015);
const vec3 DARK_ROCK = vec3(0.09, 0.087, 0.085);
const vec3 PALE_ROCK = vec3(0.215, 0.195, 0.165);
const vec3 SCREE = vec3(0.19, 0.178, 0.155);
const vec3 SAND = vec3(0.27, 0.235, 0.16);
const vec3 SNOW = vec3(0.52, 0.55, 0.59);

struct Material {
    vec3 albedo;
    // The normal's lean along the tangent and the bitangent.
    vec2 bump;
};

// From -1 to 1, and so 0 where its mip levels have averaged it away.
vec4 detail(sampler2D map, vec2 uv) {
    return texture(map, uv) * 2.0 - 1.0;
}

// Rock is laid on from the sides, so that it never stretches on a cliff.
vec4 cliff(vec3 place, vec3 normal, float repeat) {
    // One slanting projection, which few faces lie along.
    if (!HIGH) return detail(rock_map, vec2(place.x + 0.625 * place.z, 0.6875 * place.z - place.y) / repeat);
    vec4 east = detail(rock_map, vec2(place.z, -place.y + 0.25 * place.x) / repeat);
    vec4 south = detail(rock_map, vec2(place.x, -place.y + 0.25 * place.z) / repeat + 0.4);
    // Down a face is away from the hill.
    east.xy = vec2(east.y * sign(normal.x), east.x);
    south.y *= sign(normal.z);
    vec2 facing = normal.xz * normal.xz + 1e-4;
    return mix(east, south, smoothstep(0.25, 0.75, facing.y / (facing.x + facing.y)));
}

void cover(inout Material ground, vec3 albedo, vec4 surface, float share) {
    ground.albedo = mix(ground.albedo, albedo * (1.0 + 0.8 * surface.z), share);
    ground.bump = mix(ground.bump, surface.xy, share);
}

// `near` is the same place, in numbers small enough for the finest textures, which `closeness` fades.
Material material(vec3 place, vec3 near, vec3 normal, Shade land, float depth, float closeness) {
    // Noise at three sizes breaks up every border, and bends the textures so that no tiling shows.
    vec2 broad = vec2(land.variety), patches = vec2(0.0), mottle = vec2(0.0);
    vec4 rock = vec4(0.0), grass = vec4(0.0), scree = vec4(0.0), sand = vec4(0.0), snow = vec4(0.0), crowns = vec4(0.0);
    if (DETAIL && HIGH) broad = detail(noise, place.xz / 6144.0).zw;
    if (DETAIL) patches = detail(noise, place.zx / 768.0 + broad * 0.05).zw;
    if (DETAIL && HIGH) {
        vec3 bent = place + vec3(patches.x, broad.x * 3.0, patches.y) * 9.0;
        rock = cliff(bent, normal, 192.0) + cliff(bent, normal, 1536.0) * 0.45;
        // From afar, a forest is as lumpy as a heap of stones.
        crowns = detail(scree_map, bent.xz / 256.0) * (1.0 - 0.8 * closeness * closeness);
    }
    if (DETAIL && NEAR && HIGH) {
        mottle = detail(noise, near.xz / 96.0 + patches * 0.06).zw * closeness;
        vec2 level = near.xz + mottle * 0.35;
        rock += cliff(near + mottle.xyx, normal, 16.0) * 0.7 * closeness;
        grass = (detail(grass_map, level / 3.0) + detail(grass_map, level.yx / 24.0).yxzw * 0.5) * closeness;
        scree = detail(scree_map, level / 6.0) * closeness;
        sand = detail(sand_map, level / 4.0) * closeness;
        snow = detail(snow_map, level / 12.0) * closeness;
    } else if (DETAIL && NEAR) {
        rock = cliff(near, normal, 48.0) * closeness;
        grass = detail(grass_map, near.xz / 6.0 + patches * 0.5) * closeness;
        sand = snow = grass * 0.4;
    }

    float steepness = 1.0 - normal.y;
    float ragged = patches.x * 0.6 + mottle.x * 0.4;
    // Metres above the snow line. Snow lies lower in hollows and on slopes that face north.
    float altitude = place.y - snow_line + broad.y * 130.0 + ragged * 70.0 + land.hollow * 420.0 - normal.z * 170.0;
    float alpine = ramp(altitude + 380.0, 800.0);
    float bareness = steepness + 0.13 * alpine + 0.035 * ragged;

    float dryness = 0.34 + broad.x * 0.26 + patches.y * 0.2 + mottle.y * 0.2 + alpine * 0.45 - land.hollow * 0.9;
    vec3 meadow = mix(LUSH_GRASS, DRY_GRASS, clamp(dryness, 0.0, 1.0));
    Material ground = Material(meadow * (1.0 + 0.7 * grass.z + 0.14 * ragged), grass.xy * 0.7);
    vec3 canopy = FOREST * (1.15 + 0.35 * broad.y + 0.3 * ragged + 0.7 * closeness * closeness);
    cover(ground, canopy, crowns * 0.9 + grass * 0.6, ramp(land.forest + ragged * 0.25 + crowns.w * 0.4 - 0.5, 0.55));
    if (HIGH) {
        float talus = ramp(bareness + land.hollow * 0.1 + scree.w * 0.025 - 0.255, 0.07) * ramp(alpine - 0.3, 0.6);
        cover(ground, SCREE * (1.0 + 0.15 * patches.y), scree, talus);
    }
    if (WATER) cover(ground, SAND, sand, ramp(depth + 0.9 + ragged * 0.9 + (sand.w - grass.w) * 0.4, 0.7));
    vec3 stone = mix(DARK_ROCK, PALE_ROCK, 0.5 + broad.x * 0.25 + patches.y * 0.2 + rock.w * 0.2);
    cover(ground, stone, rock, ramp(bareness - land.hollow * 0.14 + rock.w * 0.06 - 0.29, 0.05));
    float holds_snow = 0.31 + min(altitude, 900.0) * 1e-4 + min(land.hollow * 0.62, 0.12) - steepness - rock.w * 0.07 + ragged * 0.03;
    vec4 drifts = vec4(snow.xy * 0.6 + rock.xy * 0.15, snow.z * 0.15, 0.0);
    cover(ground, SNOW, drifts, ramp(altitude - rock.w * 60.0, 70.0) * ramp(holds_snow, 0.04));
    return ground;
}
