//! Taking the macro's input apart.

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

/// Where the input is wrong, and how.
pub(crate) type Fault = (Span, String);

/// A fault at the start of `tokens`.
pub(crate) fn fault(tokens: &[TokenTree], message: impl Into<String>) -> Fault {
    (span(tokens), message.into())
}

pub(crate) fn span(tokens: &[TokenTree]) -> Span {
    tokens.first().map_or(Span::call_site(), TokenTree::span)
}

pub(crate) fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// What came through a `macro_rules` variable is inside unseen brackets. This removes them.
pub(crate) fn unwrapped(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<TokenTree> {
    let each = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            unwrapped(group.stream())
        }
        _ => vec![token],
    });
    each.collect()
}

/// The parts between commas.
pub(crate) fn items(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    tokens.split(|token| is_mark(token, ',')).filter(|part| !part.is_empty()).collect()
}

/// What is inside `[…]`.
pub(crate) fn list(tokens: &[TokenTree]) -> Option<Vec<TokenTree>> {
    match tokens {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Bracket => {
            Some(unwrapped(group.stream()))
        }
        _ => None,
    }
}

/// The name of `name(…)` or, with its `!`, that of `std::name!(…)`, and what is inside.
pub(crate) fn call(tokens: &[TokenTree]) -> Option<(String, Vec<TokenTree>)> {
    let is_path = |token: &TokenTree| {
        is_mark(token, ':') || ["std", "core"].contains(&token.to_string().as_str())
    };
    let (TokenTree::Group(inside), head) = tokens.split_last()? else { return None };
    let name = match head {
        [name] => name.to_string(),
        [path @ .., name, bang] if is_mark(bang, '!') && path.iter().all(is_path) => {
            format!("{name}!")
        }
        _ => return None,
    };
    Some((name, unwrapped(inside.stream())))
}

/// `tokens` on one line.
pub(crate) fn text(tokens: &[TokenTree]) -> String {
    TokenStream::from_iter(tokens.iter().cloned()).to_string().replace('\n', " ")
}
