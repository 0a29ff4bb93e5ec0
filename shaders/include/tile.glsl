// These undo `to_bytes` in src/terrain/tile.rs.
const float TILE_SCALE = 255.0 / 127.0, TILE_OFFSET = -128.0 / 127.0;

vec3 decode_normal(vec4 texel) {
    vec3 normal = texel.xyz * TILE_SCALE + TILE_OFFSET;
    if (WATERED) normal.y = sqrt(max(1.0 - dot(normal.xz, normal.xz), 0.005));
    return normal;
}

// As `Land.wetness` holds it.
vec2 decode_wetness(vec4 texel) {
    return RIVERS ? vec2((1.0 - texel.a) * TILE_SCALE, texel.g) : vec2(0.0);
}

// With anti-aliasing, a pixel's centre may lie outside its triangle, and so on another chunk's part
// of an atlas. `bounds` are the least and the greatest coordinates of its own.
vec2 kept_within(vec2 uv, vec4 bounds) {
    return MULTISAMPLED ? clamp(uv, bounds.xy, bounds.zw) : uv;
}
