layout(push_constant) uniform ModelPush {
    // The distances between which it shows, in its own heights.
    vec2 shown;
    // The one that it is cast onto.
    uint cascade;
};
