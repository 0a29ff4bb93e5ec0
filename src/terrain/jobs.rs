//! The things that worker threads build.

use std::sync::Arc;

use super::cache::{Cache, Lod};
use super::ground::Ground;
use super::mesh::{Mesh, Recipe};
use super::node::Node;
use super::outline::Outline;
use super::page::Page;
use super::survey::Findings;
use super::tile::{Tile, TileStyle, tile};
use super::workers::BuildError;
use crate::heights::Shortfall;

#[derive(Clone, Copy, Debug)]
pub enum Job {
    Page(Node),
    Tile(Node),
    Mesh(Node, Lod, Recipe),
}

/// Tells jobs apart, so that none is started twice.
pub type JobKey = (Node, std::mem::Discriminant<Job>);

pub enum Product {
    Page(Page, Box<Outline>),
    Tile(Tile),
    Mesh(Lod, f32, Mesh),
    /// A page whose samples were no longer in memory. It will be asked for again.
    Nothing,
}

impl Job {
    pub fn node(self) -> Node {
        let (Self::Page(node) | Self::Tile(node) | Self::Mesh(node, ..)) = self;
        node
    }

    pub fn key(self) -> JobKey {
        (self.node(), std::mem::discriminant(&self))
    }

    /// `page` is the node's, if it has been loaded, and `findings` are what the survey found for it.
    pub fn run(
        self,
        ground: &Ground,
        style: TileStyle,
        page: Option<Arc<Page>>,
        (findings, wait): (Findings, bool),
    ) -> Result<Product, BuildError> {
        Ok(match (self, page) {
            (Self::Tile(_), Some(page)) => Product::Tile(tile(ground, &page, style)),
            (Self::Mesh(node, lod, recipe), Some(page)) => {
                let tolerance = match recipe {
                    Recipe::Adaptive { tolerance, .. } => tolerance,
                    Recipe::Regular { .. } => 0.0,
                    Recipe::Envelope { .. } => {
                        let outline = Outline::of(page.grid(ground, node));
                        outline.highest - outline.lowest
                    }
                };
                Product::Mesh(lod, page.error + tolerance, Mesh::build(ground, &page, node, recipe))
            }
            _ => {
                let (page, shortfall) = Page::load(ground, self.node(), findings, wait);
                Shortfall::check(&shortfall)?;
                let outline = Outline::of(page.grid(ground, self.node()));
                shortfall.map_or(Product::Page(page, Box::new(outline)), |_| Product::Nothing)
            }
        })
    }
}

impl Product {
    pub fn store(self, node: Node, cache: &mut Cache) {
        match self {
            Self::Page(page, outline) => cache.add_page(node, Arc::new(page), *outline),
            Self::Tile(tile) => cache.add_tile(node, tile),
            Self::Mesh(lod, error, mesh) => drop(cache.add_mesh(node, lod, error, mesh)),
            Self::Nothing => {}
        }
    }
}
