//! Tests on the real models. One binary, so that each model is loaded once.

mod brain;
mod ears;
mod server;
mod text_models;
mod triage;
