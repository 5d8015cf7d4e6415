//! Finds the password of a URL.

use super::Found;

/// The names under which database drivers take a password in the query.
const PARAMETERS: [&[u8]; 5] = [b"password=", b"sslpassword=", b"passwd=", b"pwd=", b"pass="];

/// Reads the URLs from the `://` at `at` to the end of that word, and gives that end.
pub(super) fn find(text: &[u8], at: usize, is_cut: bool, found: &mut Found) -> usize {
    let ends_word = |byte: &u8| byte.is_ascii_whitespace() || *byte == b'"';
    let end = text[at..].iter().position(ends_word).map_or(text.len(), |len| at + len);
    let mut start = at + 3;
    while start < end {
        let next = text[start..end].windows(3).position(|it| it == b"://").map(|len| start + len);
        let url = &text[start..next.unwrap_or(end)];
        let lacks_end = is_cut && start + url.len() == text.len();
        let ranges = password(url, lacks_end).into_iter().chain(parameters(url));
        found.extend(ranges.map(|(from, to)| start + from..start + to));
        start = next.map_or(end, |at| at + 3);
    }
    end
}

/// Where the password is in `user:password@host`, which is what follows the scheme.
///
/// A password that has `/`, `?` or `#` unescaped makes a bad URL, and that is when errors quote it.
/// So it ends at an `@` wherever that is, unless it starts as a port does.
fn password(url: &[u8], lacks_end: bool) -> Option<(usize, usize)> {
    let ends_host = |byte: &u8| b"/?#".contains(byte);
    let authority = url.split(ends_host).next()?;
    let colon = authority.iter().position(|&byte| byte == b':')?;
    let (user, rest) = (&url[..colon], &url[colon + 1..]);
    let has_user = authority[colon..].contains(&b'@');
    let is_port = authority[colon + 1..]
        .split(|byte| b",;)".contains(byte))
        .next()?
        .iter()
        .all(u8::is_ascii_digit);
    if user.starts_with(b"[") || (!has_user && (is_port || user.contains(&b'@'))) {
        return None;
    }
    let Some(first) = rest.iter().position(|&byte| byte == b'@') else {
        return lacks_end.then_some((colon + 1, url.len()));
    };
    let host = rest[first..].split(ends_host).next()?;
    let len = first + host.iter().rposition(|&byte| byte == b'@')?;
    // An image's tag and its digest.
    let is_image = [b"@sha256:", b"@sha512:"].iter().any(|it| rest[len..].starts_with(*it));
    (len > 0 && !is_image).then_some((colon + 1, colon + 1 + len))
}

fn parameters(url: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let mut end = 0;
    url.split_inclusive(|byte| b"?&;".contains(byte)).filter_map(move |part| {
        let start = end;
        end += part.len();
        let has_name =
            |name: &&[u8]| part.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name));
        let name = PARAMETERS.into_iter().find(has_name).filter(|_| start > 0)?;
        let last = part.iter().rposition(|byte| !b"&;\\):,".contains(byte))?;
        (last >= name.len()).then_some((start + name.len(), start + last + 1))
    })
}
