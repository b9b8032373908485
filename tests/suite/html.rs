//! A campaign's page.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Ended, campaign, command, folder, path_of, read, wavesmith};

const HOSTILE: &str = r#"</script></pre></style>"'><img src=x onerror="document.title='run'">"#;

/// A short campaign with a finding. Gives that finding's id.
fn run(out: &Path) -> String {
    let options = "--compiler clang@17 --seed 1 --kernels 1 --no-reduce --arch gfx90a \
                   --host windows --fp-atomics safe --opt 2";
    let findings = campaign(options, out).findings();
    let ballot = findings.iter().find(|it| it["rule"] == "lane-mask-width").expect("the ballot");
    assert!(path_of(ballot).join("report.md").exists());
    ballot["id"].as_str().expect("an id").into()
}

fn edit(file: &Path, change: impl FnOnce(&mut Value)) {
    let mut json = serde_json::from_slice(&std::fs::read(file).expect("a file")).expect("JSON");
    change(&mut json);
    std::fs::write(file, json.to_string()).expect("a write");
}

/// Puts hostile text wherever a compiler or a user has a say.
fn spoil(out: &Path, id: &str) {
    edit(&out.join("campaign.json"), |it| {
        it["compilers"][0]["name"] = HOSTILE.into();
        it["compilers"][0]["version"] = HOSTILE.into();
        it["inconclusive_reasons"] = json!([{ "reason": HOSTILE, "count": 1, "first_kernel": 0 }]);
        it["coverage"]["opcodes"]["executed"] = json!({ HOSTILE: 1 });
        it["coverage"]["opcodes"]["never"] = json!([HOSTILE]);
        it["coverage"]["atomics"]["never"] = json!([format!("{HOSTILE} i32 relaxed agent lds")]);
        it["findings"][0]["title"] = format!("`{HOSTILE}`").into();
        for finding in it["findings"].as_array_mut().expect("findings") {
            let links = ["javascript:run()".into(), format!("https://example.org/{HOSTILE}")];
            finding["known"] =
                json!({ "name": HOSTILE, "status": "open", "links": links, "returned": false });
        }
    });
    let finding = out.join("findings").join(id);
    edit(&finding.join("finding.json"), |it| {
        it["symptom"]["evidence"]["stderr"] = HOSTILE.into();
        it["cause"] = json!({ "pass": HOSTILE, "functions": [HOSTILE], "change": HOSTILE });
    });
    edit(&finding.join("listings.json"), |it| it["ir"][0]["text"] = HOSTILE.into());
    assert_eq!(wavesmith("report", &[out]).code, 0);
}

#[test]
fn the_page_is_made_again_in_a_moved_folder_without_a_compiler() {
    let root = folder();
    let (first, moved) = (root.path().join("first"), root.path().join("<moved> 'it'"));
    let id = run(&first);
    let page = read(&first, "report.html");
    for part in [&format!("<article id=\"{id}\">"), "<mark>declare i32", "s_endpgm", "<polyline"] {
        assert!(page.contains(part), "no {part} in:\n{page}");
    }
    std::fs::remove_file(first.join("report.html")).unwrap();
    std::fs::rename(first, &moved).unwrap();
    let bare = command("report", &[&moved]).env("PATH", "").env("WAVESMITH_CACHE_DIR", "/missing");
    assert_eq!(Ended::of(&bare).stdout.trim_end(), moved.join("report.html").to_str().unwrap());
    assert_eq!(read(&moved, "report.html"), page);

    spoil(&moved, &id);
    let page = read(&moved, "report.html");
    assert!(page.contains("<td>&lt;&#x2f;script&gt;"), "the table names no known bug:\n{page}");
    assert!(page.contains("<dt>Pass</dt><dd><code>&lt;&#x2f;script&gt;"), "{page}");
    assert!(!page.contains("<img") && !page.contains("href=\"javascript"), "{page}");

    std::fs::write(moved.join("findings").join(id).join("finding.json"), "{").unwrap();
    assert_eq!(wavesmith("report", &[&moved]).code, 0);
    assert!(read(&moved, "report.html").contains("Its folder cannot be read"));
}

#[test]
fn a_folder_that_is_not_a_campaign_is_refused() {
    let empty = folder();
    wavesmith("report", &[empty.path()]).assert_refused(&["is not a campaign's folder"]);
    std::fs::write(empty.path().join("campaign.json"), "[]").unwrap();
    wavesmith("report", &[empty.path()])
        .assert_refused(&["campaign.json", "not a campaign summary"]);
    assert!(!empty.path().join("report.html").exists());
}

#[test]
#[ignore = "slow tier: needs chromium"]
fn a_browser_shows_hostile_text_as_text() {
    use std::os::unix::fs::MetadataExt;

    let (out, profile) = (folder(), folder());
    spoil(out.path(), &run(out.path()));
    let options = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
                   --disable-background-networking --disable-component-update --dump-dom";
    let mut words: Vec<String> = options.split(' ').map(Into::into).collect();
    // Chromium does not start as root with its sandbox.
    let is_root = profile.path().metadata().unwrap().uid() == 0;
    words.extend(is_root.then(|| "--no-sandbox".into()));
    words.push(format!("--user-data-dir={}", profile.path().display()));
    words.push(format!("file://{}", out.path().join("report.html").display()));
    let dom = Ended::of(&duct::cmd("chromium", words)).stdout;

    // The browser writes its own tree back, in which only text has `<` escaped and `"` not.
    let as_text = HOSTILE.replace('<', "&lt;").replace('>', "&gt;");
    for element in ["b", "code", "pre", "li"] {
        assert!(dom.contains(&format!("<{element}>{as_text}</{element}>")), "{element}:\n{dom}");
    }
    assert!(dom.contains("<title>wavesmith, seed 1"), "{dom}");
    assert_eq!((dom.matches("<svg").count(), dom.matches("<img").count()), (2, 0));
}
