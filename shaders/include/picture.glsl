// The user's own texture or drape, on a chunk.

// `cells` is counted from the eye's cell, and `repeats` is in the texture's.
vec2 picture_uv(vec2 cells, vec2 repeats) {
    return COLOURING == DRAPE ? drape.xy + cells * drape.zw : repeats;
}

// As it is stored, and white if there is none.
vec3 picture_colour(vec2 uv) {
    return COLOURING == MATERIALS ? vec3(1.0) : texture(own_picture, uv).rgb;
}
