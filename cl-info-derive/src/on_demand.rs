//! `#[on_demand]`. It works on the compiler's own tokens, since parsing would cost what it saves.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

pub fn expand(item: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(item);
    if !is_function(&tokens)
        && let Some(TokenTree::Group(body)) = tokens.last_mut()
    {
        let (span, members) = (body.span(), Vec::from_iter(body.stream()));
        let mut marked = TokenStream::new();
        members.split_inclusive(ends_item).for_each(|member| marked.extend(mark(member)));
        *body = Group::new(Delimiter::Brace, marked);
        body.set_span(span);
    }
    mark(&tokens)
}

fn ends_item(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        TokenTree::Punct(mark) => *mark == ';',
        _ => false,
    }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(name) if name.to_string() == word)
}

fn is_function(item: &[TokenTree]) -> bool {
    item.windows(2).any(|pair| is_word(&pair[0], "fn") && matches!(pair[1], TokenTree::Ident(_)))
}

fn mark(item: &[TokenTree]) -> TokenStream {
    let is_inline = |token: &TokenTree| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => {
            group.stream().into_iter().any(|token| is_word(&token, "inline"))
        }
        _ => false,
    };
    let needs_it = is_function(item) && !item.iter().any(is_inline);
    let attribute = if needs_it { "#[cfg_attr(debug_assertions, inline)]" } else { "" };
    let mut marked: TokenStream = attribute.parse().unwrap_or_default();
    marked.extend(item.iter().cloned());
    marked
}
