SwaggerUIBundle({
  dom_id: "#viewer",
  url: new URL("openapi.json", location).href,
  tryItOutEnabled: true,
  deepLinking: true,
  defaultModelExpandDepth: 2,
  // Colouring an answer that holds a photo would freeze the page.
  syntaxHighlight: false,
});
