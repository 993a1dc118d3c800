const begun = performance.now();
await Promise.all(process.argv.slice(2).map((name) => import(name)));
console.log(performance.now() - begun);
