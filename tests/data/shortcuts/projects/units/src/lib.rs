pub mod length;
pub mod mass;
