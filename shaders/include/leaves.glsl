// A texel of `foliage`. Averaged frames can bear a sharper mip level, and it keeps the gaps between leaves.
vec4 leaf_at(vec2 uv) {
    return texture(foliage, uv, FAST ? 0.0 : -0.75 - 0.7 * slant_bias);
}
