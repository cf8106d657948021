# eShopOnWeb, an ASP.NET Core application, with the pinned commit and changes of Fuse's benchmark.
repos:
  - name: eShopOnWeb
    url: https://github.com/dotnet-architecture/eShopOnWeb.git
    commit: 4da8212117e87d808d4bbc7da6286fd2147ce606
    changes:
      - 36746a52b725d432b0c82258b1d6a19c500d9268
      - e7d71ea57289a1c3e7b322a53d5a2d2dc36d01f9
      - 61d2d6cdd0d36b4935d809d4580b8a11267e2325
      - 2e6fc6ca44b64578254896ee98ec2d00c41f0414
      - 707f8696f990dfafe14c76acb722a5c88713d3f8
      - 31be1d4d746de0e3c1df425f059da9e255f64187
      - 07d72758603ec61819d05f40dfdbf0f12c974f99
      - 87ae6c618c74a96c7f053cc4762944bc8ad89f35
