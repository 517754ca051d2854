//! Generates the parsers, the index of the Scheme library, and the tables of embedded scripts.

mod embed;
mod index;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=grammar");
    println!("cargo::rerun-if-changed=scheme");
    println!("cargo::rustc-env=OPT_LEVEL={}", std::env::var("OPT_LEVEL")?);
    // `.cargo/config.toml` marks a checkout, so a host's build is never this one.
    let has = |name| std::env::var_os(name).is_some();
    if has("CARGO_CFG_CHECKED_JUMPS")
        && !has("CARGO_CFG_DEBUG_ASSERTIONS")
        && std::env::var("OPT_LEVEL")? == "s"
    {
        println!("cargo::rustc-cfg=uncounted");
    }
    lalrpop::Configuration::new().set_out_dir(&out).process_dir("grammar")?;
    std::fs::write(out.join("library.rs"), index::generate("scheme/lib")?)?;
    std::fs::write(out.join("examples.rs"), embed::generate("scheme/examples")?)?;
    Ok(())
}
