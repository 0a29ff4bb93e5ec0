//! The things that worker threads build.

use std::sync::Arc;

use image::RgbaImage;

use super::cache::{Cache, Grade};
use super::ground::Ground;
use super::mesh::{Mesh, Recipe};
use super::node::Node;
use super::outline::Outline;
use super::page::Page;
use super::tile::{TileStyle, tile};

#[derive(Clone, Copy, Debug)]
pub enum Job {
    Page(Node),
    Tile(Node),
    Mesh(Node, Grade, Recipe),
}

/// Tells jobs apart, so that none is started twice.
pub type JobKey = (Node, std::mem::Discriminant<Job>);

pub enum Product {
    Page(Page, Box<Outline>),
    Tile(Vec<RgbaImage>),
    Mesh(Grade, f32, Mesh),
}

impl Job {
    pub fn node(self) -> Node {
        let (Self::Page(node) | Self::Tile(node) | Self::Mesh(node, ..)) = self;
        node
    }

    pub fn key(self) -> JobKey {
        (self.node(), std::mem::discriminant(&self))
    }

    /// `page` is the node's, if it has been loaded, and `error` is what the survey found for it.
    pub fn run(
        self,
        ground: &Ground,
        style: TileStyle,
        page: Option<Arc<Page>>,
        error: Option<f32>,
    ) -> Product {
        match (self, page) {
            (Self::Tile(_), Some(page)) => Product::Tile(tile(ground, &page, style)),
            (Self::Mesh(node, grade, recipe), Some(page)) => {
                let tolerance = match recipe {
                    Recipe::Adaptive { tolerance, .. } => tolerance,
                    Recipe::Regular { .. } => 0.0,
                };
                Product::Mesh(
                    grade,
                    page.error + tolerance,
                    Mesh::build(ground, &page, node, recipe),
                )
            }
            _ => {
                let page = Page::load(ground, self.node(), error);
                let outline = Outline::of(page.grid(ground, self.node()));
                Product::Page(page, Box::new(outline))
            }
        }
    }
}

impl Product {
    pub fn store(self, node: Node, cache: &mut Cache) {
        match self {
            Self::Page(page, outline) => cache.add_page(node, Arc::new(page), *outline),
            Self::Tile(mip_levels) => cache.add_tile(node, mip_levels),
            Self::Mesh(grade, error, mesh) => drop(cache.add_mesh(node, grade, error, mesh)),
        }
    }
}
