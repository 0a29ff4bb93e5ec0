// A texel of `foliage`. Averaging thins leaves away, so smaller mip levels are made fuller.
vec4 leaf_at(vec2 uv) {
    vec4 texel = texture(foliage, uv);
    return vec4(texel.rgb, texel.a * (1.0 + 0.1 * clamp(textureQueryLod(foliage, uv).y - 1.0, 0.0, 5.0)));
}
