// Undoes `to_bytes` in src/terrain/tile.rs: the normal, and the coded depth of water.
vec4 decode_tile(vec4 texel) {
    return texel * (255.0 / 127.0) - 128.0 / 127.0;
}
