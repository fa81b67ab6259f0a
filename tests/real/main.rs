//! Tests on the real models. One binary, so that each model is loaded once.

mod addressed;
mod brain;
mod cli;
mod ears;
mod german;
mod library;
mod overheard;
mod research;
mod scene;
mod server;
mod text_models;
mod triage;
