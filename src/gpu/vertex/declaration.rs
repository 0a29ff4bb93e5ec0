//! The layout of everything that a vertex shader is fed.

use std::borrow::Cow;
use std::fmt;

use super::{Format, Vertex};
use crate::gpu::Result;
use crate::gpu::error::require;

/// What an element is for. Vulkan matches by location alone; we use this to catch swapped inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Usage {
    Position,
    Colour,
    TexCoord,
    Normal,
    Binormal,
    Tangent,
    BlendIndices,
    BlendWeight,
    Depth,
    Fog,
    PointSize,
    Sample,
    TessellateFactor,
    Transform,
    Custom,
}

/// One field of a vertex.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    /// The field's name.
    pub name: Cow<'static, str>,
    /// Which buffer it comes from.
    pub stream: u32,
    /// Bytes from the start of the vertex.
    pub offset: u32,
    /// How its bytes are read.
    pub format: Format,
    /// What it is for.
    pub usage: Usage,
    /// Tells apart elements with one usage, such as two sets of texture coordinates.
    pub usage_index: u32,
}

/// How often a stream steps on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rate {
    /// For each vertex.
    Vertex,
    /// For each instance.
    Instance,
}

/// One buffer's part in a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream {
    /// Bytes from one vertex to the next.
    pub stride: u32,
    /// How often it steps on.
    pub rate: Rate,
}

/// Streams and their elements. Elements take shader locations in order, from 0.
/// The default has none, for shaders that make their own vertices. It prints as a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declaration {
    streams: Vec<Stream>,
    elements: Vec<Element>,
}

impl Declaration {
    /// One stream of `V`.
    pub fn of<V: Vertex>() -> Self {
        Self::default().and::<V>(Rate::Vertex)
    }

    /// Adds a stream of `V`.
    #[must_use]
    pub fn and<V: Vertex>(mut self, rate: Rate) -> Self {
        let stream = self.streams.len() as u32;
        self.streams.push(Stream { stride: size_of::<V>() as u32, rate });
        self.elements
            .extend(V::ELEMENTS.iter().map(|element| Element { stream, ..element.clone() }));
        self
    }

    /// A layout that is known only at run time.
    pub fn new(streams: Vec<Stream>, elements: Vec<Element>) -> Result<Self> {
        let declaration = Self { streams, elements };
        declaration.check_layout()?;
        Ok(declaration)
    }

    /// The streams, by number.
    pub fn streams(&self) -> &[Stream] {
        &self.streams
    }

    /// Each element, with its first shader location.
    pub fn elements(&self) -> impl Iterator<Item = (u32, &Element)> {
        self.elements.iter().scan(0, |next, element| {
            let location = *next;
            *next += element.format.layout().columns;
            Some((location, element))
        })
    }

    pub(super) fn check_layout(&self) -> Result<()> {
        require!(self.streams.iter().all(|stream| stream.stride > 0), Declaration, "a stride is 0");
        let end = |element: &Element| element.offset.saturating_add(element.format.size());
        for (index, element) in self.elements.iter().enumerate() {
            let Element { name, stream, offset, format, .. } = element;
            let stride = self.streams.get(*stream as usize).map_or(0, |stream| stream.stride);
            require!(
                stride > 0,
                Declaration,
                "`{name}` is in stream {stream}, which doesn't exist"
            );
            let last = end(element);
            require!(
                last <= stride,
                Declaration,
                "`{name}` ends at byte {last}, past the stride of {stride}"
            );
            let unit = format.layout().scalar.size();
            require!(
                offset.is_multiple_of(unit) && stride.is_multiple_of(unit),
                Declaration,
                "`{name}` needs an offset and a stride that are multiples of {unit}"
            );
            for other in self.elements[..index].iter().filter(|other| other.stream == *stream) {
                let apart = end(other) <= *offset || last <= other.offset;
                require!(apart, Declaration, "`{name}` overlaps `{}`", other.name);
            }
        }
        Ok(())
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (number, Stream { stride, rate }) in (0..).zip(&self.streams) {
            let unit = if *rate == Rate::Vertex { "vertex" } else { "instance" };
            writeln!(f, "stream {number}: {stride} bytes per {unit}")?;
            writeln!(f, "  location  offset  format          usage              name")?;
            for (location, element) in
                self.elements().filter(|(_, element)| element.stream == number)
            {
                let Element { name, offset, format, usage, usage_index, .. } = element;
                let (format, usage) = (format!("{format:?}"), format!("{usage:?} {usage_index}"));
                writeln!(f, "  {location:8}  {offset:6}  {format:14}  {usage:17}  {name}")?;
            }
        }
        Ok(())
    }
}
