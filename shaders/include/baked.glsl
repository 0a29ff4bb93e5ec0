// Where a chunk's baked light is: `BakedInstance` in src/render/full/baked.rs, the third stream.

// Its corner in the atlas and its side, in texels, and the shade square that it is baked from.
layout(location = 9) in vec4 slot;
// How far off it is taken to be.
layout(location = 10) in float baked_away;
