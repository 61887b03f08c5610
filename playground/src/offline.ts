/** The service worker: it keeps one build in the browser's cache, so that a later visit needs no network. */

declare const self: ServiceWorkerGlobalScope;
/** Set by the script that the build writes to load this one. */
declare const BUILD: { folder: string; names: string[] };

const scope = self.registration.scope;
const cacheName = `${scope} ${BUILD.folder}`;

async function keep() {
  const cache = await caches.open(cacheName);
  await cache.addAll([
    new Request(scope, { cache: "no-cache" }),
    ...BUILD.names.map((name) => `${BUILD.folder}/${name}`),
  ]);
  await self.skipWaiting();
}

async function dropEarlierBuilds() {
  const earlier = (await caches.keys()).filter((name) => name.startsWith(`${scope} `) && name !== cacheName);
  await Promise.all(earlier.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** The page itself is asked of the host first, so that a new build is seen. */
async function answer(request: Request): Promise<Response> {
  const isPage = [scope, `${scope}index.html`].includes(request.url.replace(/[?#].*/, ""));
  const kept = await caches.match(isPage ? scope : request, { cacheName, ignoreVary: true });
  if (!kept) return fetch(request);
  return isPage ? fetch(request).catch(() => kept) : kept;
}

self.addEventListener("install", (event) => event.waitUntil(keep()));
self.addEventListener("activate", (event) => event.waitUntil(dropEarlierBuilds()));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

export type {};
