// What the ground is made of, by slope, height and curvature. Lengths are life-size metres.

const vec3 LUSH_GRASS = vec3(0.062, 0.098, 0.024);
const vec3 DRY_GRASS = vec3(0.15, 0.142, 0.052);
const vec3 FOREST = vec3(0.02, 0.04, 0.016);
const vec3 DARK_ROCK = vec3(0.105, 0.098, 0.094);
const vec3 PALE_ROCK = vec3(0.235, 0.205, 0.17);
const vec3 SCREE = vec3(0.2, 0.185, 0.16);
const vec3 SAND = vec3(0.3, 0.255, 0.17);
const vec3 SNOW = vec3(0.74, 0.77, 0.82);

struct Material {
    vec3 albedo;
    // The normal's lean along the tangent and the bitangent.
    vec2 bump;
};

// From -1 to 1, and so 0 where its mip levels have averaged it away.
vec4 detail(sampler2D map, vec2 uv) {
    return texture(map, uv) * 2.0 - 1.0;
}

// Rock is laid on from the two sides, so that it never stretches on a cliff.
vec4 cliff(vec3 place, vec3 normal, float repeat) {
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

// `closeness` fades the finest textures out.
Material material(vec3 place, vec3 normal, float hollow, float forest, float depth, float closeness) {
    const vec4 PLAIN = vec4(0.0);
    // Noise at three sizes breaks up every border, and bends the textures so that no tiling shows.
    vec2 broad = detail(noise, place.xz / 6144.0).zw;
    vec2 patches = DETAIL ? detail(noise, place.zx / 768.0 + broad * 0.05).zw : vec2(0.0);
    vec2 mottle = DETAIL && NEAR ? detail(noise, place.xz / 96.0 + patches * 0.06).zw * closeness : vec2(0.0);
    vec3 bent = place + vec3(patches.x, broad.x * 3.0, patches.y) * 9.0;

    vec4 rock = DETAIL && (NEAR || HIGH) ? cliff(bent, normal, 192.0) * (HIGH ? 1.0 : closeness) : PLAIN;
    vec4 grass = PLAIN, scree = PLAIN, sand = PLAIN, snow = PLAIN;
    if (DETAIL && NEAR) {
        vec2 level = place.xz + mottle * 0.35;
        grass = detail(grass_map, level / 3.0) * closeness;
        scree = sand = snow = grass * 0.5;
        if (HIGH) {
            rock = rock * 0.85 + cliff(place + mottle.xyx, normal, 16.0) * 0.75 * closeness;
            grass += detail(grass_map, level.yx / 24.0).yxzw * 0.5 * closeness;
            scree = detail(scree_map, level / 6.0) * closeness;
            sand = detail(sand_map, level / 4.0) * closeness;
            snow = detail(snow_map, level / 12.0) * closeness;
        }
    }
    if (DETAIL && HIGH) rock += cliff(bent, normal, 1536.0) * 0.45;

    float steepness = 1.0 - normal.y;
    float ragged = patches.x * 0.6 + mottle.x * 0.4;
    // Metres above the snow line. Snow lies lower in hollows and on slopes that face north.
    float altitude = place.y - snow_line + broad.y * 130.0 + ragged * 70.0 + hollow * 420.0 - normal.z * 170.0;
    float alpine = ramp(altitude + 480.0, 800.0);

    float dryness = clamp(0.36 + broad.x * 0.26 + patches.y * 0.2 + mottle.y * 0.16 + alpine * 0.45 - hollow * 0.9, 0.0, 1.0);
    Material ground = Material(mix(LUSH_GRASS, DRY_GRASS, dryness) * (1.0 + 0.7 * grass.z + 0.1 * ragged), grass.xy * 0.7);
    vec4 canopy = vec4(patches.yx * 0.25 + mottle * 0.3, ragged * 0.3 + grass.z * 0.6, 0.0);
    cover(ground, FOREST * (1.15 + 0.35 * broad.y + 0.7 * closeness * closeness), canopy, ramp(forest + ragged * 0.25 - 0.5, 0.45));

    float bareness = steepness + 0.13 * alpine + 0.035 * ragged;
    cover(ground, SCREE * (1.0 + 0.15 * patches.y), scree, ramp(bareness + hollow * 0.1 + scree.w * 0.025 - 0.255, 0.07) * ramp(alpine - 0.3, 0.6));
    cover(ground, SAND, sand, ramp(depth + 1.3 + ragged * 1.1 + (sand.w - grass.w) * 0.4, 0.7));
    vec3 stone = mix(DARK_ROCK, PALE_ROCK, clamp(0.5 + broad.x * 0.3 + patches.y * 0.2 + rock.w * 0.25, 0.0, 1.0));
    cover(ground, stone, rock, ramp(bareness - hollow * 0.14 + rock.w * 0.06 - 0.29, 0.05));
    float holds_snow = 0.3 + min(altitude, 900.0) * 1.6e-4 + hollow * 0.25 - steepness - rock.w * 0.07 + ragged * 0.03;
    cover(ground, SNOW, snow * vec4(0.6, 0.6, 0.15, 1.0) + rock * vec4(0.15, 0.15, 0.0, 0.0), ramp(altitude - rock.w * 60.0, 70.0) * ramp(holds_snow, 0.04));
    return ground;
}
