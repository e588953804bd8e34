fn main() {
    // Queries are checked against `.sqlx/` unless asked otherwise, whatever DATABASE_URL says.
    // `.cargo/config.toml` cannot do this: `cargo install --git` ignores it.
    if std::env::var_os("SQLX_OFFLINE").is_none() {
        println!("cargo::rustc-env=SQLX_OFFLINE=true");
    }
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE");
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE_DIR");
    println!("cargo::rerun-if-changed=../migrations");
}
