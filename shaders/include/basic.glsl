layout(constant_id = 0) const bool TEXTURED = true;
layout(constant_id = 1) const bool DRAPED = false;
layout(constant_id = 2) const bool CHUNK_COLOURS = false;
layout(constant_id = 3) const bool VERTEX_LIT = false;
layout(constant_id = 4) const bool MULTISAMPLED = false;

layout(push_constant) uniform BasicPush {
    mat4 cells_to_clip;
    vec4 drape;
    vec3 to_sun;
    float plain_from;
    vec3 mean_colour;
};

float light_on(vec3 normal) {
    return 0.3 + max(dot(normal, to_sun), 0.0);
}
