repos:
  - name: express
    url: https://github.com/expressjs/express.git
    commit: a3714473feb3d2908add734d340e7755fd85e0a3
