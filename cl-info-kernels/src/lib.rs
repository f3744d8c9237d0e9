//! What `cl_info::kernels!` expands to. An implementation detail of `cl-info`.
//!
//! The stages are `input`, `parts`, `cl-source`, `valid`, `cl-check`, and then the module's text from `types`, `methods`
//! and `guard`. In that text `__cl` is `cl_info::typed::private`.

#![forbid(unsafe_code)]

mod docs;
mod expand;
mod guard;
mod input;
mod methods;
mod model;
mod names;
mod parts;
mod strings;
mod tokens;
mod types;
mod valid;

use input::Input;
use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};

/// Takes `$crate`, and then what `cl_info::kernels!` was given.
#[proc_macro]
pub fn kernels(tokens: TokenStream) -> TokenStream {
    let input = match Input::parse(tokens) {
        Ok(input) => input,
        Err((span, message)) => return error(span, &message),
    };
    let (items, fault) = expand::module(&input);
    let mut body = code("use");
    body.extend([input.library.clone()]);
    body.extend(code(&format!("::typed::private as __cl; {items}")));
    if let Some(message) = fault {
        // A type with an error in it silences its uses, and from Rust 1.95 at the latest an item that
        // is an error silences all names that its module lacks. The compiler shows the two as one.
        let mut array = code("();");
        array.extend(error(input.source_span, &message));
        body.extend(code("#[doc(hidden)] pub type Kernels ="));
        body.extend([TokenTree::from(Group::new(Delimiter::Bracket, array))]);
        body.extend(code(";").into_iter().chain(error(input.source_span, &message)));
    }
    let mut module = code(&format!(
        "#[doc = {:?}] #[doc = \"\"]
        #[allow(dead_code, nonstandard_style, unused_imports, clippy::all, clippy::pedantic)]",
        format!("The kernels and types of {}.", docs::text(&input.parts.title())),
    ));
    module.extend(input.head);
    module.extend([TokenTree::from(Group::new(Delimiter::Brace, body))]);
    module
}

fn code(text: &str) -> TokenStream {
    text.parse().unwrap_or_else(|fault| {
        let message = format!("`kernels!` could not make Rust of this file: {fault}");
        error(Span::call_site(), &message)
    })
}

/// `compile_error!`, pointing at `span`.
fn error(span: Span, message: &str) -> TokenStream {
    let mut text = TokenTree::from(Literal::string(message));
    text.set_span(span);
    let call = code("::core::compile_error!").into_iter();
    let call = call.chain([Group::new(Delimiter::Brace, text.into()).into()]);
    call.map(|mut token| {
        token.set_span(span);
        token
    })
    .collect()
}
