// Where a chunk's baked light is: `BakedInstance` in src/render/caches/baked.rs, the third stream.

// Its corner in the atlas and its side, in texels, and the clipmap square that it is baked from.
layout(location = 14) in vec4 slot;
// How far off it is taken to be.
layout(location = 15) in float baked_away;
