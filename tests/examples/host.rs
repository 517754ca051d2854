//! A host that lets a sandboxed script plan an order from its stock.

use ambit::{Alternatives, Engine, ErrorKind, Handle, Library, Object};
use std::collections::BTreeMap;
use std::time::Duration;

struct Shop {
    prices: BTreeMap<String, u32>,
}

fn shop_library() -> Library {
    Library::new("(shop)")
        .function("(an-item shop)", "Chooses each item.", |shop: &mut Shop| {
            Alternatives(shop.prices.clone().into_keys())
        })
        .function("(price shop item)", "Returns its price.", |shop: &mut Shop, item: String| {
            shop.prices.get(&item).copied().ok_or(format!("we do not sell {item}"))
        })
}

const PLAN: &str = "
    (import (shop))
    (define (two-items-for budget)
      (let ((first (an-item shop)) (second (an-item shop)))
        (require (string<? first second))
        (require (= budget (+ (price shop first) (price shop second))))
        (list first second)))";

pub fn main() -> ambit::Result<()> {
    let mut engine = Engine::builder()
        .sandbox(true)
        .memory_limit(64 << 20)
        .timeout(Duration::from_secs(1))
        .build();
    let prices = [("figs", 3), ("limes", 2), ("pears", 5), ("plums", 4)];
    let prices = prices.map(|(item, price)| (item.to_string(), price)).into();
    engine.register_library(shop_library());
    engine.define("shop", Object(Shop { prices }))?;
    engine.eval::<()>(PLAN)?;

    for order in engine.solutions::<(String, String)>("(two-items-for 7)") {
        println!("for 7: {:?}", order?);
    }

    let plan: Handle = engine.get("two-items-for")?;
    println!("for 9: {:?}", engine.call::<Vec<String>>(&plan, (9,))?);

    for mistake in [r#"(price shop "kiwis")"#, "(let loop () (loop))"] {
        match engine.eval::<u32>(mistake) {
            Err(error) if error.kind() == ErrorKind::Timeout => println!("too slow"),
            Err(error) => println!("{error}"),
            Ok(price) => println!("{price}"),
        }
    }
    Ok(())
}
