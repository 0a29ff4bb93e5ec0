// The user's own texture, or imagery that covers all of the ground.
#include "imagery.glsl"

// As it is stored, and white if there is none. `uv` is the texture's, or else x and z in ground space.
vec3 picture_colour(vec2 uv) {
    if (COLOURING == MATERIALS) return vec3(1.0);
    if (COLOURING != DRAPE) return texture(own_picture, uv).rgb;
    // Grey, until it comes.
    vec4 colour = imagery_at(uv);
    return colour.rgb + 0.5 * (1.0 - colour.a);
}
