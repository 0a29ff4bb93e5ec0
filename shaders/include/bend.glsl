// From ground space to the world, for what stands near the eye on a curved map: `Bend` in src/geo/tangent.rs.
// `stretch` is a matrix's columns, and `drop` how far the ground sinks for each square metre of distance.

vec3 bent(vec3 ground) {
    vec2 level = mat2(stretch) * ground.xz;
    return vec3(level.x, ground.y - drop * dot(level, level), level.y);
}

vec3 unbent(vec3 place) {
    return vec3(inverse(mat2(stretch)) * place.xz, place.y + drop * dot(place.xz, place.xz)).xzy;
}
