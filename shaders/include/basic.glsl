layout(constant_id = 0) const bool TEXTURED = true;
layout(constant_id = 1) const bool DRAPED = false;
layout(constant_id = 2) const bool CHUNK_COLOURS = false;
layout(constant_id = 3) const bool VERTEX_LIT = false;
layout(constant_id = 4) const bool MULTISAMPLED = false;
// The texture's mean colour.
layout(constant_id = 5) const float MEAN_RED = 0.0;
layout(constant_id = 6) const float MEAN_GREEN = 0.0;
layout(constant_id = 7) const float MEAN_BLUE = 0.0;

const float AMBIENT = 0.3;
